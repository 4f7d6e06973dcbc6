package io.zeph.benchmarks.fleet;

import java.io.IOException;
import java.util.List;

/**
 * Seconds of processor time, in user and kernel mode.
 *
 * @param work that of all threads but the JIT compiler's, so with garbage collection and RocksDB
 * @param compiler apart, since it ends after some minutes, and a window comes each half hour
 */
record ProcessorTime(double work, double compiler) {
  private static final long SAMPLE_MILLIS = 250;
  private static final double QUIET_SECONDS = 0.04;
  private static final int MOST_SAMPLES = 60;

  static ProcessorTime of(List<HostProcess> hosts) throws IOException {
    ProcessorTime sum = new ProcessorTime(0, 0);
    for (HostProcess host : hosts) {
      sum = sum.plus(host.processorTime());
    }
    return sum;
  }

  /** Waits for work in the background to end, so that it counts for the window that caused it. */
  static void awaitQuiet(List<HostProcess> hosts) throws IOException, InterruptedException {
    for (int sample = 0; sample < MOST_SAMPLES; sample++) {
      ProcessorTime before = of(hosts);
      Thread.sleep(SAMPLE_MILLIS);
      if (of(hosts).minus(before).work() < QUIET_SECONDS) {
        return;
      }
    }
  }

  ProcessorTime plus(ProcessorTime other) {
    return new ProcessorTime(work + other.work, compiler + other.compiler);
  }

  ProcessorTime minus(ProcessorTime other) {
    return new ProcessorTime(work - other.work, compiler - other.compiler);
  }
}
