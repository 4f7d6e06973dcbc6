package io.zeph.producer.internal.chain;

import io.zeph.shared.internal.schema.Schema;

/** Chooses the borders at which time without readings is cut into records. */
final class GapCuts {
  private final long stepTicks;
  private final long skipTicks;
  private final long limitTicks;

  GapCuts(Schema schema, long limitMillis) {
    this.stepTicks = schema.borderStepTicks();
    this.skipTicks = schema.skipTicks();
    this.limitTicks = Math.max(stepTicks, limitMillis / schema.tickMillis());
  }

  /** The last border up to this tick that a window can have. */
  long borderAtOrBefore(long tick) {
    return tick - tick % stepTicks;
  }

  /** The first tick that is recent enough, at {@code now}, to be cut finely. */
  long horizon(long now) {
    return borderAtOrBefore(Math.max(0, now - limitTicks));
  }

  /**
   * The cut that follows {@code tip} in a gap that began at {@code gapStart}. It lies beyond {@code
   * now} if none is due yet.
   */
  long next(long gapStart, long tip, long now) {
    long horizon = horizon(now);
    if (tip >= horizon) {
      return Math.min(after(tip, stepTicks), after(tip, skipTicks));
    }
    long firstSkip = after(gapStart, skipTicks);
    long lastSkip = horizon - horizon % skipTicks;
    if (tip < firstSkip && firstSkip < horizon) {
      return firstSkip;
    }
    return tip < lastSkip ? lastSkip : horizon;
  }

  private static long after(long tick, long period) {
    return tick - tick % period + period;
  }
}
