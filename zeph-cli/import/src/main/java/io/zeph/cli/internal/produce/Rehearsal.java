package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.input.ReadingFeed;
import io.zeph.producer.Outcome;
import io.zeph.producer.internal.session.Session;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds, before anything is sent, the rows of a file that a producer in event time must refuse. */
final class Rehearsal implements ReadingFeed.Visitor {
  private final Schema schema;
  private final long firstTick;
  private long tick;
  private int readings;

  /**
   * @param firstTick the credentials' first tick
   */
  Rehearsal(Schema schema, long firstTick, @Nullable Instant from) {
    this.schema = schema;
    this.firstTick = firstTick;
    this.tick = from == null ? 0 : from.toEpochMilli() / schema.tickMillis();
  }

  @Override
  public Optional<String> visit(long timeMillis, EncodedReading reading, int clamped) {
    long next = timeMillis / schema.tickMillis();
    if (next < firstTick) {
      return Optional.of(Outcome.OUTSIDE_CREDENTIALS.description());
    }
    if (next < tick) {
      return Optional.of(Outcome.LATE.description());
    }
    if (timeMillis > System.currentTimeMillis() + Session.MAX_AHEAD_MILLIS) {
      return Optional.of(Outcome.FUTURE.description());
    }
    readings = next == tick ? readings + 1 : 1;
    tick = next;
    return readings > schema.maxEventsPerTick()
        ? Optional.of(Outcome.TICK_FULL.description())
        : Optional.empty();
  }
}
