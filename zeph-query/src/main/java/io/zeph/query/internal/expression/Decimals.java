package io.zeph.query.internal.expression;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Keeps every intermediate number short, so that each step takes bounded time. */
public final class Decimals {

  /** A number with more digits becomes null. Common warehouses take no more. */
  public static final int MAX_DIGITS = 38;

  /** The spare digits absorb the error of rounding, so that {@code 1 / 3 * 3} equals 1. */
  static final MathContext WORKING = new MathContext(60);

  private static final MathContext SETTLED = new MathContext(MAX_DIGITS);

  private Decimals() {}

  /** Null if the number is too large for the type. */
  public static @Nullable BigDecimal fit(BigDecimal number, Type type) {
    if (number.signum() == 0) {
      return BigDecimal.ZERO;
    }
    if (number.precision() - number.scale() + type.scale() > MAX_DIGITS) {
      return null;
    }
    return shorten(number, WORKING);
  }

  /** A number as it is compared, rounded or shown. An exact one stays as it is. */
  public static BigDecimal settle(BigDecimal number) {
    return shorten(number, SETTLED);
  }

  private static BigDecimal shorten(BigDecimal number, MathContext digits) {
    BigDecimal rounded = number.round(digits);
    return rounded.scale() > digits.getPrecision()
        ? rounded.setScale(digits.getPrecision(), RoundingMode.HALF_UP)
        : rounded;
  }
}
