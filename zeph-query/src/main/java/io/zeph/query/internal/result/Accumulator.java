package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Suppressed;
import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One {@link Aggregate} over the rows so far. */
public final class Accumulator {
  private final Aggregate aggregate;
  private boolean anyShown;
  private long count;
  private BigDecimal sum = BigDecimal.ZERO;
  private BigDecimal squares = BigDecimal.ZERO;
  private @Nullable BigDecimal extreme;
  private @Nullable Object atExtreme;

  Accumulator(Aggregate aggregate) {
    this.aggregate = aggregate;
  }

  /**
   * Returns false, and leaves the row out, if it suppresses what is needed. Of equal extremes, the
   * first stays.
   */
  public boolean add(Function<OutputField, @Nullable Object> row) {
    Object value = aggregate.argument().value(row);
    Object order = aggregate.order().value(row);
    if (value == Suppressed.VALUE || order == Suppressed.VALUE) {
      return false;
    }
    anyShown = true;
    count += order == null ? 0 : 1;
    if ((order instanceof Long whole ? BigDecimal.valueOf(whole) : order)
        instanceof BigDecimal number) {
      sum = sum.add(number);
      squares = squares.add(number.pow(2));
      boolean least =
          aggregate.function() == Aggregate.Function.MIN
              || aggregate.function() == Aggregate.Function.MIN_BY;
      if (extreme == null || (least ? extreme.compareTo(number) : number.compareTo(extreme)) > 0) {
        extreme = number;
        atExtreme = value;
      }
    }
    return true;
  }

  public @Nullable Object value() {
    if (!anyShown) {
      return Suppressed.VALUE;
    }
    BigDecimal n = BigDecimal.valueOf(count);
    BigDecimal spread = Numbers.centred(n, squares, sum, sum);
    return switch (aggregate.function()) {
      case SUM -> sum;
      case COUNT -> n;
      case AVG -> Numbers.ratio(sum, n);
      case MIN, MAX, MIN_BY, MAX_BY -> atExtreme;
      case VAR_POP, VAR_SAMP ->
          Numbers.ratio(
              spread, Numbers.divisor(n, aggregate.function() == Aggregate.Function.VAR_SAMP));
      case STDDEV_POP, STDDEV_SAMP ->
          Numbers.rootOfRatio(
              spread, Numbers.divisor(n, aggregate.function() == Aggregate.Function.STDDEV_SAMP));
    };
  }
}
