package io.zeph.shared.internal.schema;

import java.math.BigDecimal;

/**
 * How much epsilon an attribute may spend, in millionths.
 *
 * @param periodMillis the length of a period of event time, counted from the epoch; 0 for life
 */
public record Budget(long epsilonMicros, long periodMillis) {
  /** The number of decimals in an epsilon. */
  public static final int SCALE = 6;

  public long periodStart(long millis) {
    return periodMillis <= 0 ? 0 : millis - Math.floorMod(millis, periodMillis);
  }

  public static BigDecimal epsilon(long micros) {
    return new BigDecimal(BigDecimal.valueOf(micros, SCALE).stripTrailingZeros().toPlainString());
  }
}
