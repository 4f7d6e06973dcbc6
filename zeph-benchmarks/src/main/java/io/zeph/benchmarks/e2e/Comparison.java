package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The applications at one size, on Zeph and then as plain Kafka Streams jobs. */
final class Comparison {
  private Comparison() {}

  /** With {@code inFull}, fitness also runs with its owners hosted, and for its processor time. */
  static void print(List<Workload> workloads, boolean inFull)
      throws IOException, InterruptedException {
    List<Measurement> onZeph = measure(workloads);
    for (int i = 0; i < workloads.size(); i++) {
      Workload workload = workloads.get(i);
      System.err.println("Running " + workload.name() + " in plain");
      PlainSide.latency(workload.warmUp());
      Measurement plain = PlainSide.latency(workload);
      describe(plain);
      printRatio("latency-" + workload.name() + "/plain", onZeph.get(i).median() / plain.median());
      if (inFull && workload.application().name().equals("fitness")) {
        printRatio(
            "latency-" + workload.hosted().name() + "/plain",
            measure(List.of(workload.hosted())).get(0).median() / plain.median());
        System.err.println("Running window sums in plain");
        PlainSide.ingestMicrosPerRecord(workload.warmUp());
        double baseline = PlainSide.ingestMicrosPerRecord(workload);
        System.err.printf(Locale.ROOT, "  %.1f us of processor time a record%n", baseline);
        printRatio("ingest-cpu/plain", onZeph.get(i).cpuMicrosPerRecord() / baseline);
      }
    }
  }

  /** The workloads must have the same owners and parties. */
  private static List<Measurement> measure(List<Workload> workloads)
      throws IOException, InterruptedException {
    List<Measurement> onZeph = new ArrayList<>();
    try (Scratch scratch = Scratch.create();
        ZephSide zeph = new ZephSide(scratch.path(), workloads.get(0).parties())) {
      for (Workload workload : workloads) {
        System.err.println("Running " + workload.name() + " on Zeph");
        onZeph.add(zeph.measure(workload, () -> {}));
        describe(onZeph.get(onZeph.size() - 1));
      }
    }
    return onZeph;
  }

  private static void describe(Measurement side) {
    System.err.printf(
        Locale.ROOT,
        "  median %.0f ms, p99 %d ms, of %s; %.0f bytes a reading%n",
        side.median(),
        side.p99(),
        side.latencies(),
        side.bytesPerReading());
    if (!Double.isNaN(side.cpuMicrosPerRecord())) {
      System.err.printf(
          Locale.ROOT, "  %.1f us of processor time a record%n", side.cpuMicrosPerRecord());
    }
  }

  private static void printRatio(String name, double ratio) {
    System.out.printf(Locale.ROOT, "{\"name\": \"%s\", \"ratio\": %.3f}%n", name, ratio);
  }
}
