package io.zeph.cli.internal.deployment;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** The system's clock, which can be put forward. */
final class ForwardClock extends Clock {
  private final AtomicLong offsetMillis;
  private final ZoneId zone;

  ForwardClock() {
    this(new AtomicLong(), ZoneOffset.UTC);
  }

  private ForwardClock(AtomicLong offsetMillis, ZoneId zone) {
    this.offsetMillis = offsetMillis;
    this.zone = zone;
  }

  void advanceTo(long millis) {
    offsetMillis.accumulateAndGet(millis - System.currentTimeMillis(), Math::max);
  }

  @Override
  public long millis() {
    return System.currentTimeMillis() + offsetMillis.get();
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  @Override
  public ZoneId getZone() {
    return zone;
  }

  @Override
  public Clock withZone(ZoneId other) {
    return new ForwardClock(offsetMillis, other);
  }
}
