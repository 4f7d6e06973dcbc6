package io.zeph.party.internal.runtime;

import io.zeph.shared.internal.plan.Window;

/** The limits on time that all roles apply. */
public final class TimeBounds {
  /** How far ahead of its own clock a party answers, since clocks differ. */
  public static final long CLOCK_SKEW_MILLIS = 30_000;

  /**
   * How long a message that is on its way may still take, which anything that expires allows for.
   */
  static final long IN_FLIGHT_MILLIS = 5 * 60_000;

  /** The end of the year 9999, which keeps calendar arithmetic far from overflow. */
  public static final long END_OF_TIME = 253_402_300_800_000L;

  private TimeBounds() {}

  /**
   * Whether a ledger may have answered for some time, and then lost that answer in a restore.
   *
   * @param restoredAt the time of the last restore that lost commits, or {@link Long#MIN_VALUE}
   */
  public static boolean mayHaveForgotten(long restoredAt, Window time) {
    return restoredAt != Long.MIN_VALUE && time.start() <= restoredAt + CLOCK_SKEW_MILLIS;
  }
}
