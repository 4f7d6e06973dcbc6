package io.zeph.cli.internal.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Shows what a command is doing: on a terminal as one line that is rewritten, elsewhere as a plain
 * line every few seconds. A step that ends soon shows nothing. Thread-safe, and cheap enough to
 * call per record.
 */
public final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\033[K";

  /** How long a step stays unseen, and then how long each of its lines stands. */
  private record Pace(Duration quiet, Duration refresh) {}

  private static final Pace ON_TERMINAL = new Pace(Duration.ofMillis(500), Duration.ofMillis(100));
  private static final Pace IN_LOG = new Pace(Duration.ofSeconds(3), Duration.ofSeconds(5));

  /** A line that wraps cannot be erased. */
  private static final int MAX_WIDTH = 79;

  private final PrintWriter err;
  private final boolean interactive;
  private final LongSupplier nanoClock;
  private final Pace pace;
  private String step = "";
  private long begunAt;
  private long dueAt;
  private boolean unseen;
  private boolean onScreen;

  public Progress(PrintWriter err, boolean interactive, LongSupplier nanoClock) {
    this.err = err;
    this.interactive = interactive;
    this.nanoClock = nanoClock;
    this.pace = interactive ? ON_TERMINAL : IN_LOG;
  }

  /** Begins a step, such as "Starting the broker". */
  public synchronized void step(String name) {
    clear();
    step = SafeText.of(name);
    begunAt = nanoClock.getAsLong();
    dueAt = begunAt + pace.quiet().toNanos();
    unseen = true;
    // Some steps have nothing to count, and never call update.
    CompletableFuture.delayedExecutor(pace.quiet().toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(this::announce);
  }

  /** Tells how far the current step is. A total of 0 means that it is unknown. */
  public synchronized void update(long done, long total) {
    if (isDue()) {
      String count =
          total > 0
              ? String.format(Locale.ROOT, "%,d of %,d (%d%%)", done, total, 100 * done / total)
              : String.format(Locale.ROOT, "%,d", done);
      long seconds = TimeUnit.NANOSECONDS.toSeconds(nanoClock.getAsLong() - begunAt);
      show(step + ": " + count + ", " + seconds + " s");
    }
  }

  /** Prints a line that stays. */
  public synchronized void note(String line) {
    clear();
    err.println(SafeText.of(line));
    err.flush();
  }

  /** Takes the progress line off the screen until the next update. */
  public synchronized void clear() {
    unseen = false;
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

  private synchronized void announce() {
    if (unseen && isDue()) {
      show(step);
    }
  }

  private boolean isDue() {
    return nanoClock.getAsLong() - dueAt >= 0;
  }

  private void show(String line) {
    unseen = false;
    dueAt = nanoClock.getAsLong() + pace.refresh().toNanos();
    if (interactive) {
      err.print(ERASE_LINE + line.substring(0, Math.min(line.length(), MAX_WIDTH)));
      onScreen = true;
    } else {
      err.println(line);
    }
    err.flush();
  }
}
