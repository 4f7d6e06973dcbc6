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
      Map.of(
          "formats", scratch -> new FormatsTarget(),
          "transformer", scratch -> new TransformerTarget(),
          "controller", scratch -> new ControllerTarget(),
          "trustee", scratch -> new TrusteeTarget(),
          "sql", scratch -> new SqlTarget(),
          "yaml", scratch -> new YamlTarget(),
          "csv", CsvTarget::new,
          "certificates", scratch -> new CertificatesTarget(),
          "journal", JournalTarget::new,
          "jni", scratch -> new JniTarget());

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
