package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;

/** Fitness streams that send as fast as they can, over a fixed number of controllers. */
final class Growth {
  private static final int OWNERS = 120;
  private static final int WINDOWS = 2;

  private long heap;

  private Growth() {}

  /** Prints a Markdown table. The first size also runs once before, for the compiler. */
  static void print(List<Integer> sizes) throws IOException, InterruptedException {
    new Growth().row(sizes.get(0));
    System.out.println("| Streams | Time, s | Records a second | Live heap, MB |");
    System.out.println("|---|---|---|---|");
    for (int streams : sizes) {
      System.out.println(new Growth().row(streams));
    }
  }

  private String row(int streams) throws IOException, InterruptedException {
    Workload workload = Workload.backlog(Application.load("fitness"), streams, OWNERS, WINDOWS);
    System.err.println("Running " + workload.name());
    try (Scratch scratch = Scratch.create();
        ZephSide zeph = new ZephSide(scratch.path(), OWNERS)) {
      double seconds = zeph.measure(workload, this::weighHeap).totalMillis() / 1e3;
      return String.format(
          Locale.ROOT,
          "| %,d | %.1f | %,.0f | %.0f |",
          streams,
          seconds,
          WINDOWS * workload.recordsPerWindow() / seconds,
          heap / 1e6);
    }
  }

  private void weighHeap() {
    System.gc();
    heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
