package io.zeph.query.internal.result;

import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A field that is computed from totals. It must not throw on impossible totals, which a dishonest
 * party can cause.
 */
public sealed interface Statistic extends OutputField permits Moment, Distribution, Regression {
  @Nullable Object value(WindowTotals totals);

  /** The type of a value that is not null. */
  Schema type();

  /** Whether the value is an array with an entry for each bucket. */
  default boolean perBucket() {
    return false;
  }

  /** Whether the value is a total itself, so that it has the noise of its only series. */
  boolean isTotal();

  /** Whether the value says only how many values there are, so that it is never suppressed. */
  default boolean isCount() {
    return false;
  }

  default boolean hasInterval() {
    return isTotal();
  }

  /** The 95% interval of a noisy value, or one for each bucket. */
  default @Nullable Object interval(WindowTotals totals) {
    var intervals = totals.intervals(series().get(0), WindowTotals.MISS);
    return perBucket() ? intervals : intervals.get(0);
  }
}
