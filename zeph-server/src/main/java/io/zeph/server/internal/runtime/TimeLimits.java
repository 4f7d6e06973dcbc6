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
}
