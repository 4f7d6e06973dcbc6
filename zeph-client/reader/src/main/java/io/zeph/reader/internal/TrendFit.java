package io.zeph.reader.internal;

import io.zeph.reader.Trend;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Fits a {@link Trend}. Its sums are exact, and only the result is rounded. Not thread-safe. */
public final class TrendFit {
  private static final MathContext SHOWN = new MathContext(15);
  private static final BigDecimal HALF_MILLIS_PER_DAY =
      BigDecimal.valueOf(2 * Duration.ofDays(1).toMillis());

  private final long origin;
  private long count;
  private BigDecimal t = BigDecimal.ZERO;
  private BigDecimal y = BigDecimal.ZERO;
  private BigDecimal tt = BigDecimal.ZERO;
  private BigDecimal ty = BigDecimal.ZERO;
  private BigDecimal yy = BigDecimal.ZERO;

  /** Starts without values, for a range that starts at an instant. */
  public TrendFit(Instant start) {
    origin = start.toEpochMilli();
  }

  /** Adds the value of one window. */
  public void add(Instant from, Instant until, BigDecimal value) {
    BigDecimal middle = BigDecimal.valueOf(from.toEpochMilli() + until.toEpochMilli() - 2 * origin);
    count++;
    t = t.add(middle);
    y = y.add(value);
    tt = tt.add(middle.pow(2));
    ty = ty.add(middle.multiply(value));
    yy = yy.add(value.pow(2));
  }

  /** Empty for fewer than two windows. */
  public Optional<Trend> result() {
    BigDecimal n = BigDecimal.valueOf(count);
    BigDecimal spread = n.multiply(tt).subtract(t.pow(2));
    if (spread.signum() == 0) {
      return Optional.empty();
    }
    BigDecimal joint = n.multiply(ty).subtract(t.multiply(y));
    BigDecimal scatter = n.multiply(yy).subtract(y.pow(2));
    return Optional.of(
        new Trend(
            count,
            ratio(joint.multiply(HALF_MILLIS_PER_DAY), spread),
            ratio(y.multiply(spread).subtract(t.multiply(joint)), n.multiply(spread)),
            scatter.signum() == 0
                ? BigDecimal.ONE
                : ratio(joint.pow(2), spread.multiply(scatter))));
  }

  private static BigDecimal ratio(BigDecimal numerator, BigDecimal denominator) {
    return numerator.divide(denominator, SHOWN).stripTrailingZeros();
  }
}
