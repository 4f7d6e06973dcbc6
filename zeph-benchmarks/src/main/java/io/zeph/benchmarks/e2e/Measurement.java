package io.zeph.benchmarks.e2e;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One side's figures.
 *
 * @param latencies for each measured window, from the end of its grace period to its last row
 * @param totalMillis from the first reading to the last row
 */
record Measurement(
    List<Long> latencies, long totalMillis, double cpuMicrosPerRecord, double bytesPerReading) {
  /** Takes the time of each window's last row. */
  static Measurement of(
      Playback playback, List<Long> arrivals, double cpuMicrosPerRecord, double bytesPerReading) {
    List<Long> latencies =
        IntStream.range(Workload.UNMEASURED_WINDOWS, arrivals.size())
            .mapToObj(
                window ->
                    arrivals.get(window) - playback.border(window + 1) - Workload.GRACE_MILLIS)
            .toList();
    return new Measurement(
        latencies,
        Collections.max(arrivals) - playback.begin(),
        cpuMicrosPerRecord,
        bytesPerReading);
  }

  double median() {
    List<Long> sorted = latencies.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2.0;
  }

  /** By nearest rank, so the slowest of up to 99 windows. */
  long p99() {
    return latencies.stream().sorted().toList().get((99 * latencies.size() + 99) / 100 - 1);
  }
}
