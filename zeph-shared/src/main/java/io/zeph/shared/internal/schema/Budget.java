package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.math.BigDecimal;

/**
 * How much epsilon an attribute may spend, in millionths.
 *
 * @param period of event time, or zero for life. Periods follow UTC, so that a server cannot get a
 *     fresh one by choosing a query's zone.
 */
@Changed(in = 2, was = Budget.BudgetV1.class)
public record Budget(long epsilonMicros, TimeLength period) {

  /** The number of decimals in an epsilon. */
  public static final int SCALE = 6;

  record BudgetV1(long epsilonMicros, long periodMillis) implements Frozen<Budget> {
    BudgetV1(Budget budget) {
      this(budget.epsilonMicros, budget.period.fixedMillis());
    }

    @Override
    public Budget upgrade() {
      return new Budget(epsilonMicros, periodMillis);
    }
  }

  /** One with a fixed period. */
  public Budget(long epsilonMicros, long periodMillis) {
    this(epsilonMicros, TimeLength.ofMillis(periodMillis));
  }

  public boolean renews() {
    return period.isPositive();
  }

  public long periodStart(long millis) {
    return renews() ? period.startOf(period.indexAt(millis)) : 0;
  }

  public long periodEnd(long millis) {
    return renews() ? period.startOf(period.indexAt(millis) + 1) : Long.MAX_VALUE;
  }

  public static BigDecimal epsilon(long micros) {
    return new BigDecimal(BigDecimal.valueOf(micros, SCALE).stripTrailingZeros().toPlainString());
  }
}
