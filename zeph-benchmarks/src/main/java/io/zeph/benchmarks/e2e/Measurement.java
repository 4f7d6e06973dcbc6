package io.zeph.benchmarks.e2e;

import java.util.Collections;
import java.util.List;

/**
 * One side's figures.
 *
 * @param latencies for each measured window, from the end of its grace period to its last row
 */
record Measurement(List<Long> latencies, double cpuMicrosPerRecord) {
  double median() {
    List<Long> sorted = latencies.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2.0;
  }

  long slowest() {
    return Collections.max(latencies);
  }
}
