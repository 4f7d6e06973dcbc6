package io.zeph.producer.internal.chain;

import io.zeph.shared.internal.schema.Schema;
import java.time.Duration;

/**
 * How a chain treats leaps in time. {@link Long#MAX_VALUE} means no limit.
 *
 * @param gapMillis how far back downtime is cut at every border that a window can have
 * @param backMillis a time that is further behind the open tick starts a new chain
 * @param forwardMillis a time that is further ahead of the open tick starts a new chain
 */
public record ClockLimits(long gapMillis, long backMillis, long forwardMillis) {
  /** For times that are known to be right, as in a replay: one chain, cut at every border. */
  public static final ClockLimits NONE =
      new ClockLimits(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  private static final long DEVICE_GAP_MILLIS = Duration.ofDays(1).toMillis();
  private static final long DEVICE_GAP_CUTS = 1000;
  private static final long DEVICE_BACK_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final long DEVICE_FORWARD_MILLIS = Duration.ofDays(365).toMillis();

  public ClockLimits {
    if (gapMillis < 0 || backMillis < 0 || forwardMillis < 0) {
      throw new IllegalArgumentException("a time limit cannot be negative");
    }
  }

  /** For a device's own clock, which may be wrong. */
  public static ClockLimits forDevice(Schema schema) {
    long step = Math.min(DEVICE_GAP_MILLIS, schema.borderStepTicks() * schema.tickMillis());
    return new ClockLimits(
        Math.min(DEVICE_GAP_MILLIS, DEVICE_GAP_CUTS * step),
        DEVICE_BACK_MILLIS,
        DEVICE_FORWARD_MILLIS);
  }

  boolean trustsTimes() {
    return forwardMillis == Long.MAX_VALUE;
  }

  public ClockLimits withGapMillis(long millis) {
    return new ClockLimits(millis, backMillis, forwardMillis);
  }
}
