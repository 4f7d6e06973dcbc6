package io.zeph.cli.internal.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;

/**
 * Shows what a command is doing: on a terminal as one line that is rewritten, elsewhere as a plain
 * line per step and one more every few seconds. Thread-safe, and cheap enough to call per record.
 */
public final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\033[K";
  private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();
  private static final long PLAIN_NANOS = Duration.ofSeconds(5).toNanos();

  /** A line that wraps cannot be erased. */
  private static final int MAX_WIDTH = 79;

  private final PrintWriter err;
  private final boolean interactive;
  private final LongSupplier nanoClock;
  private String step = "";
  private long shownAt;
  private boolean onScreen;

  public Progress(PrintWriter err, boolean interactive, LongSupplier nanoClock) {
    this.err = err;
    this.interactive = interactive;
    this.nanoClock = nanoClock;
  }

  /** Begins a step, such as "Starting the broker". */
  public synchronized void step(String name) {
    step = SafeText.of(name);
    show(step);
  }

  /** Tells how far the current step is. A total of 0 means that it is unknown. */
  public synchronized void update(long done, long total) {
    if (nanoClock.getAsLong() - shownAt < (interactive ? REDRAW_NANOS : PLAIN_NANOS)) {
      return;
    }
    show(
        total > 0
            ? String.format(
                Locale.ROOT, "%s: %,d of %,d (%d%%)", step, done, total, 100 * done / total)
            : String.format(Locale.ROOT, "%s: %,d", step, done));
  }

  /** Prints a line that stays. */
  public synchronized void note(String line) {
    clear();
    err.println(SafeText.of(line));
    err.flush();
  }

  /** Takes the progress line off the screen until the next update. */
  public synchronized void clear() {
    if (onScreen) {
      err.print(ERASE_LINE);
      err.flush();
      onScreen = false;
    }
  }

  @Override
  public void close() {
    clear();
  }

  private void show(String line) {
    shownAt = nanoClock.getAsLong();
    if (interactive) {
      err.print(ERASE_LINE + line.substring(0, Math.min(line.length(), MAX_WIDTH)));
      onScreen = true;
    } else {
      err.println(line);
    }
    err.flush();
  }
}
