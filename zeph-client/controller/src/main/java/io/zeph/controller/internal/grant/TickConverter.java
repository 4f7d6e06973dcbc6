package io.zeph.controller.internal.grant;

import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Turns an owner's times into a schema's ticks. It never rounds, which would grant or delete more.
 */
record TickConverter(Schema schema) {
  private static final Instant END_OF_TIME = Instant.ofEpochMilli(TimeBounds.END_OF_TIME);
  private static final Duration LONGEST = Duration.ofDays(36_600);

  Instant time(long tick) {
    return Instant.ofEpochMilli(tick * schema.tickMillis());
  }

  Duration length(long ticks) {
    return Duration.ofMillis(ticks * schema.tickMillis());
  }

  /** The range between two borders of a resolution. Without an end, it never ends. */
  TickRange range(Instant from, @Nullable Instant until, long resolution) {
    long first = border("from", from, resolution);
    long end = until == null ? TickRange.END : border("until", until, resolution);
    if (end <= first) {
      throw new InvalidInputException("until must be later than from");
    }
    return new TickRange(first, end);
  }

  long count(String what, Duration length) {
    if (length.isNegative()
        || length.compareTo(LONGEST) > 0
        || length.isZero()
        || !length(length.toMillis() / schema.tickMillis()).equals(length)) {
      throw new InvalidInputException(
          "%s must be a multiple of the tick of %s, and at most 100 years"
              .formatted(what, Durations.format(schema.tickMillis())));
    }
    return length.toMillis() / schema.tickMillis();
  }

  long resolution(Duration length) {
    long ticks = count("the resolution", length);
    if (schema.skipTicks() % ticks != 0) {
      throw new InvalidInputException(
          "the resolution must divide the schema's skipBorders of "
              + Durations.format(schema.skipTicks() * schema.tickMillis()));
    }
    return ticks;
  }

  private long border(String what, Instant time, long resolution) {
    if (time.isBefore(Instant.EPOCH) || !time.isBefore(END_OF_TIME)) {
      throw new InvalidInputException(what + " must lie between the years 1970 and 9999");
    }
    long tick = time.toEpochMilli() / schema.tickMillis() / resolution * resolution;
    if (!time(tick).equals(time)) {
      throw new InvalidInputException(
          "%s must be on a border of %s, such as %s or %s"
              .formatted(
                  what,
                  Durations.format(resolution * schema.tickMillis()),
                  time(tick),
                  time(tick + resolution)));
    }
    return tick;
  }
}
