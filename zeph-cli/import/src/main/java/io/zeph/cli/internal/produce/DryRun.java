package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.input.ReadingFeed;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.producer.Outcome;
import io.zeph.producer.internal.session.StreamSession;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Finds, before anything is sent, the rows of a file that a producer in event time must refuse. */
final class DryRun implements ReadingFeed.Visitor {
  private final Schema schema;
  private final long firstTick;
  private long tick;
  private int readings;

  /**
   * @param firstTick the credentials' first tick
   */
  DryRun(Schema schema, long firstTick, @Nullable Instant from) {
    this.schema = schema;
    this.firstTick = firstTick;
    this.tick = from == null ? 0 : from.toEpochMilli() / schema.tickMillis();
  }

  @Override
  public void visit(long timeMillis, EncodedReading reading, int clamped) {
    long next = timeMillis / schema.tickMillis();
    if (next < firstTick) {
      throw InvalidRowException.of(Outcome.OUTSIDE_CREDENTIALS.description());
    }
    if (next < tick) {
      throw InvalidRowException.withAdvice(
          readings == 0
              ? "the reading's time is before --from"
              : "the rows must be in order of time, oldest first; sort the file");
    }
    if (timeMillis > System.currentTimeMillis() + StreamSession.MAX_AHEAD_MILLIS) {
      throw InvalidRowException.of(Outcome.FUTURE.description());
    }
    readings = next == tick ? readings + 1 : 1;
    tick = next;
    if (readings > schema.maxEventsPerTick()) {
      throw InvalidRowException.of(Outcome.TICK_FULL.description());
    }
  }
}
