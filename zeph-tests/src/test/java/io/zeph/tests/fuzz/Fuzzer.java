package io.zeph.tests.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Jazzer's entry point, which {@code zeph-tests/fuzz} starts once for each target. */
public final class Fuzzer {
  static final Map<String, Function<Path, FuzzTarget>> TARGETS =
      Map.ofEntries(
          Map.entry("formats", scratch -> new FormatsTarget()),
          Map.entry("transformer", scratch -> new TransformerTarget(Scene.PAIRWISE, "")),
          Map.entry(
              "masked-tokens", scratch -> new TransformerTarget(Scene.HELD, " WITH (EPSILON = 1)")),
          Map.entry("controller", scratch -> new ControllerTarget()),
          Map.entry("trustee", scratch -> new TrusteeTarget(Scene.HELD, " WITH (EPSILON = 1)")),
          Map.entry("heavy-server", scratch -> new HeavyServerTarget()),
          Map.entry("light-server", scratch -> new TrusteeTarget(Scene.PROVED, "")),
          Map.entry("sql", scratch -> new SqlTarget()),
          Map.entry("yaml", scratch -> new YamlTarget()),
          Map.entry("csv", CsvTarget::new),
          Map.entry("certificates", scratch -> new CertificatesTarget()),
          Map.entry("journal", JournalTarget::new),
          Map.entry("jni", scratch -> new JniTarget()));

  private static FuzzTarget target;

  private Fuzzer() {}

  /** Takes a target's name, the folder of its corpus, and a scratch folder. */
  public static void fuzzerInitialize(String[] args) throws IOException {
    target = TARGETS.get(args[0]).apply(Path.of(args[2]));
    List<byte[]> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(args[1], "seed-" + i), seeds.get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    target.run(input);
  }
}
