package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.trustees.Report;
import java.io.IOException;

/** Waits for a count, and shows it while that takes long. */
final class Patience {
  private static final long POLL_MILLIS = 40;
  private static final double NOTE_SECONDS = 15;
  private static final double STALLED_SECONDS = 600;

  interface Count {
    long get() throws IOException;
  }

  private Patience() {}

  static void await(String what, long goal, Count count) throws IOException, InterruptedException {
    long noted = System.nanoTime();
    long moved = noted;
    long before = -1;
    for (long done = count.get(); done != goal; done = count.get()) {
      if (done != before) {
        before = done;
        moved = System.nanoTime();
      } else if (Report.secondsSince(moved) > STALLED_SECONDS) {
        throw new IllegalStateException(
            "waited in vain for %s: %d of %d".formatted(what, done, goal));
      }
      if (Report.secondsSince(noted) > NOTE_SECONDS) {
        Report.note("  waiting for %s: %,d of %,d", what, done, goal);
        noted = System.nanoTime();
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
