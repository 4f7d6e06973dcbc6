package io.zeph.producer.internal.session;

import io.zeph.producer.internal.chain.TimeLimits;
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
public record Settings(
    Path stateDirectory,
    long outboxBytes,
    Duration maxBlock,
    Duration closeTimeout,
    boolean eventTime,
    @Nullable Duration gapLimit,
    @Nullable Duration flushInterval,
    InstantSource clock) {

  TimeLimits limitsFor(Schema schema) {
    TimeLimits device = TimeLimits.forDevice(schema);
    long gapMillis =
        gapLimit == null ? device.gapMillis() : TimeUnit.MILLISECONDS.convert(gapLimit);
    return (eventTime ? TimeLimits.NONE : device).withGapMillis(gapMillis);
  }
}
