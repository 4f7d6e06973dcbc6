package io.zeph.benchmarks.fleet;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The system's clock, put forward so that nobody waits for a window to pass. */
final class MovedClock extends Clock {

  /**
   * @param limit the clock stands still once it has reached this time
   */
  record Setting(long offset, long limit) {
    long millis() {
      return Math.min(limit, System.currentTimeMillis() + offset);
    }
  }

  private volatile Setting setting = new Setting(0, Long.MAX_VALUE);

  void set(Setting next) {
    setting = next;
  }

  @Override
  public long millis() {
    return setting.millis();
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("the clock is in UTC");
  }
}
