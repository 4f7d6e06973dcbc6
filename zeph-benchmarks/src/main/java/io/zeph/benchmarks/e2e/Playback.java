package io.zeph.benchmarks.e2e;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.LongConsumer;

/** One run of a workload, on a clock that is put forward to it. */
final class Playback {
  /** A plain job closes a window only when a later event has passed its grace period. */
  static final long TAIL_MILLIS = Workload.GRACE_MILLIS + 1000;

  private static final int LONGEST_COMPILER_WAIT_SECONDS = 20;

  private final Workload workload;
  private final long start;
  private long offset;

  /** The run's windows lie well after {@code now}, which leaves time to plan for them. */
  Playback(Workload workload, long now) {
    this.workload = workload;
    start = (now / Workload.WINDOW_MILLIS + 60) * Workload.WINDOW_MILLIS;
  }

  Workload workload() {
    return workload;
  }

  /** The start of a window, counted from the run's first. */
  long border(int window) {
    return start + window * Workload.WINDOW_MILLIS;
  }

  long end() {
    return border(workload.windows());
  }

  /** The run's time when it begins. A backlog lies in the past. */
  long begin() {
    return workload.live() ? start : end() + TAIL_MILLIS;
  }

  /** The run's time at a time of the system. */
  long timeAt(long systemMillis) {
    return systemMillis + offset;
  }

  /** Sets the clock, and calls the sender for each time of reading up to {@code last}. */
  void play(LongConsumer clock, long last, LongConsumer sender) throws InterruptedException {
    if (workload.live()) {
      awaitCompiler();
    }
    System.err.printf(
        "  %d windows, %s%n", workload.windows(), workload.live() ? "live" : "as a backlog");
    offset = begin() - System.currentTimeMillis();
    clock.accept(begin());
    for (long due = start; due <= last; due += Workload.READING_EVERY_MILLIS) {
      Thread.sleep(Math.max(0, due - timeAt(System.currentTimeMillis())));
      sender.accept(due);
    }
  }

  /** Its queue from the warm-up would otherwise take one processor. */
  private static void awaitCompiler() throws InterruptedException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int second = 0; second < LONGEST_COMPILER_WAIT_SECONDS; second++) {
      long before = compiler.getTotalCompilationTime();
      Thread.sleep(1000);
      if (compiler.getTotalCompilationTime() - before < 100) {
        return;
      }
    }
  }
}
