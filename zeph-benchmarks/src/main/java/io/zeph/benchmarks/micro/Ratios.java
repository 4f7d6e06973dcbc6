package io.zeph.benchmarks.micro;

import io.zeph.benchmarks.micro.Jmh.Case;
import io.zeph.benchmarks.micro.Jmh.Sample;
import io.zeph.shared.internal.plan.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.runner.RunnerException;

/** Holds the hot paths against baselines. Passes interleave them, so drift hits both sides. */
final class Ratios {
  private static final int CONTROLLERS = 10_000;
  private static final int BITS = MaskBenchmark.bits(CONTROLLERS, Plan.DEFAULT_DELTA_EXPONENT);
  private static final int WIDTH = 683;

  /** Keystream blocks only: an edge's key and the graphs count as Zeph's overhead. */
  private static final double MASK_BLOCKS = (CONTROLLERS - 1.0) / (1 << BITS) * ((WIDTH + 1) / 2);

  private record Ratio(String work, Case benchmark, String baseline, double target) {}

  private static final List<Ratio> RATIOS =
      List.of(
          new Ratio("masks-683", masks(WIDTH), "aes", 2),
          new Ratio("masks-3", masks(3), "gcm", 3),
          new Ratio("add-reading", Case.of(ReadingBenchmark.class, "add"), "gcm", 0.15),
          new Ratio("seal-683", Case.of(SealBenchmark.class, "seal"), "gcm", 4),
          new Ratio("token-683", Case.of(TokenBenchmark.class, "token"), "gcm", 3),
          new Ratio("agreement", Case.of(AgreementBenchmark.class, "x25519"), "bc-p256", 0.34));

  /** Work that today's defaults add to that of the ratios. It has no target. */
  private record Addition(String work, Case benchmark) {}

  private static final List<Addition> ADDITIONS =
      List.of(
          new Addition("seal-683 with the count MAC", seal(SealBenchmark.Macs.COUNTS)),
          new Addition(
              "seal-683 with that and integrity", seal(SealBenchmark.Macs.COUNTS_AND_COLUMNS)),
          new Addition(
              "a token's check of the count MAC", Case.of(CountsBenchmark.class, "verify")),
          new Addition("a token's holder bits", Case.of(CountsBenchmark.class, "holderBits")),
          new Addition("a ledger's commit alone", commit(false)),
          new Addition("a commit with witness and journal", commit(true)));

  private final Jmh jmh;
  private final Map<String, List<Sample>> samples = new HashMap<>();

  Ratios(Jmh jmh) {
    this.jmh = jmh;
  }

  void print() throws RunnerException, IOException, InterruptedException {
    for (int pass = 1; pass <= jmh.passes(); pass++) {
      System.err.printf("pass %d of %d%n", pass, jmh.passes());
      measureAll();
    }
    System.err.printf(
        "%n%-18s %10s %12s %6s %7s %10s %13s%n",
        "", "Zeph, µs", "baseline, µs", "ratio", "target", "allocates", "pure Java, µs");
    for (Ratio ratio : RATIOS) {
      print(ratio, Jmh.fastest(jmh.run(ratio.benchmark(), "java")).nanos());
    }
    System.err.printf("%n%-34s %10s %8s%n", "With the defaults", "Zeph, µs", "/gcm");
    double gcm = Jmh.fastest(samples("gcm")).nanos();
    for (Addition addition : ADDITIONS) {
      double nanos = Jmh.fastest(jmh.patient().run(addition.benchmark(), "native")).nanos();
      System.err.printf(
          Locale.ROOT, "%-34s %10.2f %8.2f%n", addition.work(), nanos / 1000, nanos / gcm);
    }
    System.err.println();
    MaskMemory.print(CONTROLLERS, BITS);
  }

  private void measureAll() throws RunnerException, IOException, InterruptedException {
    samples("gcm").addAll(jmh.run(Case.of(GcmBenchmark.class, "encrypt"), "native"));
    for (double nanosPerBlock : RustProgram.example("aes_bulk")) {
      samples("aes").add(new Sample(nanosPerBlock * MASK_BLOCKS, 0));
    }
    for (Ratio ratio : RATIOS) {
      samples(ratio.work()).addAll(jmh.run(ratio.benchmark(), "native"));
    }
    samples("bc-p256")
        .addAll(jmh.patient().run(Case.of(AgreementBenchmark.class, "p256"), "native"));
  }

  private void print(Ratio ratio, double pureJavaNanos) {
    String name = ratio.work() + "/" + ratio.baseline();
    double nanos = Jmh.fastest(samples(ratio.work())).nanos();
    double baseline = Jmh.fastest(samples(ratio.baseline())).nanos();
    System.err.printf(
        Locale.ROOT,
        "%-18s %10.3f %12.3f %6.3f %7.2f %8.0f B %13.3f%s%n",
        name,
        nanos / 1000,
        baseline / 1000,
        nanos / baseline,
        ratio.target(),
        Jmh.fastest(samples(ratio.work())).bytes(),
        pureJavaNanos / 1000,
        nanos / baseline > ratio.target() ? "  over its target" : "");
    System.out.printf(Locale.ROOT, "{\"name\": \"%s\", \"ratio\": %.4f}%n", name, nanos / baseline);
  }

  private List<Sample> samples(String name) {
    return samples.computeIfAbsent(name, unused -> new ArrayList<>());
  }

  private static Case seal(SealBenchmark.Macs macs) {
    return new Case(SealBenchmark.class, "seal", Map.of("macs", macs), 1);
  }

  private static Case commit(boolean journalled) {
    return new Case(CommitBenchmark.class, "commit", Map.of("journalled", journalled), 1);
  }

  private static Case masks(int width) {
    return MaskBenchmark.epochs(CONTROLLERS, Plan.DEFAULT_DELTA_EXPONENT, width, 0);
  }
}
