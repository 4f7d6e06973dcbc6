package io.zeph.server.internal.runtime;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long the transformer waits, and how long it remembers.
 *
 * @param readyTimeout the silence after which a controller's streams are left out of a window
 * @param controllerTimeout how long a window waits for silent controllers that hold much of it
 * @param tokenTimeout how long a fixed window waits for a missing token
 * @param trusteeTimeout how long it waits for a missing trustee
 * @param backlogTimeout how long uploads of old readings can keep a past window open
 * @param maxLatePeriod the longest late period that a query gets; zero turns recovery off
 * @param clockSkew how far ahead of the transformer's clock a record may be
 * @param retention how long ciphertexts are kept, in event time; null keeps them for ever
 */
public record TimeLimits(
    Duration readyTimeout,
    Duration controllerTimeout,
    Duration tokenTimeout,
    Duration trusteeTimeout,
    Duration backlogTimeout,
    Duration maxLatePeriod,
    Duration clockSkew,
    @Nullable Duration retention) {

  /** Long enough for a query of the running year. */
  private static final Duration ROWS_KEPT = Duration.ofDays(400);

  public static final TimeLimits DEFAULT =
      new TimeLimits(
          Duration.ofSeconds(5),
          Duration.ofMinutes(15),
          Duration.ofMinutes(5),
          Duration.ofDays(1),
          Duration.ofMinutes(10),
          Duration.ofDays(7),
          Duration.ofHours(1),
          null);

  /**
   * How long derived queries can read a row, from its window's end or from its query's launch if
   * that is later.
   */
  public long rowsKeptMillis() {
    return retention == null
        ? ROWS_KEPT.toMillis()
        : Math.min(ROWS_KEPT.toMillis(), retention.toMillis());
  }
}
