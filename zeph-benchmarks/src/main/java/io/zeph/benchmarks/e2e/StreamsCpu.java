package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;

/** The processor time of a Kafka Streams job's own threads, over the measured windows. */
final class StreamsCpu {
  private static final Path NATIVE_THREADS = Path.of("/proc/self/task");

  private final Playback playback;
  private long nanos;

  StreamsCpu(Playback playback) {
    this.playback = playback;
  }

  /** Starts and stops after a window's work is done, so that each measured one counts once. */
  void onTime(long millis) {
    long border = millis - Playback.TAIL_MILLIS;
    if (border == playback.border(Workload.UNMEASURED_WINDOWS) || border == playback.end()) {
      nanos = javaThreads() + storeThreads() - nanos;
    }
  }

  double microsPerRecord() {
    Workload workload = playback.workload();
    int windows = workload.windows() - Workload.UNMEASURED_WINDOWS;
    return nanos / 1000.0 / windows / workload.recordsPerWindow();
  }

  /** Its producers' and heartbeats' threads are named after the stream thread too. */
  private static long javaThreads() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long sum = 0;
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (thread != null && thread.getThreadName().contains("StreamThread")) {
        sum += threads.getThreadCpuTime(thread.getThreadId());
      }
    }
    return sum;
  }

  /** RocksDB flushes and compacts on threads that Java does not know, but Linux does. */
  private static long storeThreads() {
    long sum = 0;
    for (String id : Objects.requireNonNullElse(NATIVE_THREADS.toFile().list(), new String[0])) {
      Path thread = NATIVE_THREADS.resolve(id);
      try {
        if (Files.readString(thread.resolve("comm")).startsWith("rocksdb")) {
          sum += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        }
      } catch (NoSuchFileException e) {
        // Another thread has just ended. RocksDB's never do.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return sum;
  }
}
