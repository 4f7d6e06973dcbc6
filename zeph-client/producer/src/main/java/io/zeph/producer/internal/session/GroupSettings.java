package io.zeph.producer.internal.session;

import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.shared.internal.schema.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What all streams of a group share.
 *
 * @param eventTime whether callers give the times, instead of the clock
 * @param gapLimit null for the default of each stream's schema
 * @param flushInterval null to cut records only as ticks close
 */
public record GroupSettings(
    Path stateDirectory,
    long outboxBytes,
    Duration maxBlock,
    Duration closeTimeout,
    boolean eventTime,
    @Nullable Duration gapLimit,
    @Nullable Duration flushInterval,
    InstantSource clock) {

  /** About what a journal entry takes beside its vector. */
  private static final int ENTRY_OVERHEAD = 200;

  ClockLimits limitsFor(Schema schema) {
    ClockLimits limits =
        eventTime
            ? ClockLimits.NONE.withGapMillis(gapThatFillsOutbox(schema))
            : ClockLimits.forDevice(schema);
    return gapLimit == null
        ? limits
        : limits.withGapMillis(TimeUnit.MILLISECONDS.convert(gapLimit));
  }

  private long gapThatFillsOutbox(Schema schema) {
    long records = outboxBytes / (ENTRY_OVERHEAD + (long) schema.width() * Long.BYTES);
    // A double saturates where a long would wrap.
    return (long) ((double) records * (double) (schema.borderStepTicks() * schema.tickMillis()));
  }
}
