package io.zeph.benchmarks.e2e;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;

/** The processor time of a Kafka Streams job's own threads, over the measured windows. */
final class StreamsCpu {
  private final long fromMillis;
  private final long untilMillis;
  private long nanos;

  StreamsCpu(Workload workload, long start) {
    fromMillis = start + Workload.WARM_WINDOWS * Workload.WINDOW_MILLIS;
    untilMillis = workload.endOf(start);
  }

  void onTime(long millis) {
    if (millis == fromMillis || millis == untilMillis) {
      nanos = total() - nanos;
    }
  }

  double microsPer(long records) {
    return nanos / 1000.0 / records;
  }

  /** Its producers' and heartbeats' threads are named after the stream thread too. */
  private static long total() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long sum = 0;
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (thread != null && thread.getThreadName().contains("StreamThread")) {
        sum += threads.getThreadCpuTime(thread.getThreadId());
      }
    }
    return sum;
  }
}
