package io.zeph.cli.internal.init;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The scale and bounds for a column of numbers. Bounds are public, so they only hint at the data.
 */
final class NumberRange {
  /** What binary fractions leave behind, as in 1.1670001 and 0.089999996. */
  private static final Pattern FLOAT_NOISE = Pattern.compile("(0{3,}|9{3,})\\d{1,2}$");

  private static final int LEAST_NOISY_DIGITS = 8;
  private static final int USUAL_SCALE = 6;
  private static final int MAX_SCALE = 18;

  /** Leaves room in 64 bits for totals over a million readings. */
  static final int MAX_DIGITS = 12;

  private BigDecimal least = BigDecimal.ZERO;
  private BigDecimal greatest = BigDecimal.ZERO;
  private int decimals;
  private boolean tooLarge;

  void add(BigDecimal value) {
    if (value.signum() != 0 && wholeDigits(value) >= MAX_DIGITS) {
      tooLarge = true;
    } else if (value.scale() <= 4 * MAX_SCALE) {
      least = least.min(value);
      greatest = greatest.max(value);
      decimals = Math.max(decimals, decimalsOf(value));
    } else {
      decimals = MAX_SCALE;
    }
  }

  /** Whether totals could overflow. Such numbers are ids or times more often than readings. */
  boolean isTooLarge() {
    return tooLarge;
  }

  /** The decimals to keep, where a bound can have so many digits in all. */
  int scale(int maxDigits) {
    int digits = wholeDigits(outwards(greatest.max(least.negate())));
    int useful = USUAL_SCALE + Math.max(0, -digits);
    return Math.min(
        Math.min(decimals, MAX_SCALE), Math.min(useful, Math.max(0, maxDigits - digits)));
  }

  BigDecimal min(int scale) {
    return least.signum() == 0
        ? BigDecimal.ZERO
        : atScale(outwards(least.negate()), scale).negate();
  }

  BigDecimal max(int scale) {
    return atScale(outwards(greatest), scale);
  }

  /** The least of 1, 2, 5, 10 and so on, or of their tenths, that is twice the size or more. */
  static BigDecimal outwards(BigDecimal size) {
    if (size.signum() == 0) {
      return BigDecimal.ONE;
    }
    BigDecimal twice = size.add(size);
    BigDecimal power = BigDecimal.ONE.scaleByPowerOfTen(wholeDigits(twice) - 1);
    for (int factor : new int[] {1, 2, 5}) {
      BigDecimal round = power.multiply(BigDecimal.valueOf(factor));
      if (round.compareTo(twice) >= 0) {
        return round;
      }
    }
    return power.scaleByPowerOfTen(1);
  }

  private static BigDecimal atScale(BigDecimal bound, int scale) {
    return bound.setScale(scale, RoundingMode.UP).stripTrailingZeros();
  }

  private static int wholeDigits(BigDecimal number) {
    return (int) Math.min(Integer.MAX_VALUE, (long) number.precision() - number.scale());
  }

  private static int decimalsOf(BigDecimal value) {
    if (value.precision() >= LEAST_NOISY_DIGITS) {
      Matcher noise = FLOAT_NOISE.matcher(value.unscaledValue().toString());
      if (noise.find() && noise.group().length() < value.scale()) {
        return value.scale() - noise.group().length();
      }
    }
    return value.scale();
  }
}
