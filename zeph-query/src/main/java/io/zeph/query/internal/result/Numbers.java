package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** Turns exact intermediate results into the values of rows. Rounding happens here, and last. */
public final class Numbers {
  /** Any number of this many digits survives a reader that parses it as a double. */
  private static final MathContext SHOWN = new MathContext(15);

  private Numbers() {}

  /** The quotient, or null unless the denominator is positive. */
  static @Nullable BigDecimal ratio(BigDecimal numerator, BigDecimal denominator) {
    return denominator.signum() <= 0 ? null : real(numerator.divide(denominator, SHOWN));
  }

  /** The square root of the quotient, with the numerator's sign. */
  static @Nullable BigDecimal rootOfRatio(BigDecimal numerator, BigDecimal denominator) {
    if (denominator.signum() <= 0) {
      return null;
    }
    BigDecimal square = numerator.abs().divide(denominator, MathContext.DECIMAL128);
    BigDecimal root = real(square.sqrt(SHOWN));
    return numerator.signum() < 0 ? root.negate() : root;
  }

  /** n times the sum of products about the means: {@code n Σxy - Σx Σy}. */
  static BigDecimal centred(BigDecimal n, BigDecimal products, BigDecimal x, BigDecimal y) {
    return n.multiply(products).subtract(x.multiply(y));
  }

  /** The largest size of a {@link #centred} sum: half of the values lie at each bound. */
  static BigDecimal mostCentred(BigDecimal n, Attribute x, Attribute y) {
    BigDecimal ranges = x.decode(x.max() - x.min()).multiply(y.decode(y.max() - y.min()));
    return n.pow(2).multiply(ranges).multiply(new BigDecimal("0.25"));
  }

  /** What turns a centred sum into a variance or covariance; not positive for too few values. */
  static BigDecimal divisor(BigDecimal n, boolean sample) {
    return n.max(BigDecimal.ZERO).multiply(sample ? n.subtract(BigDecimal.ONE) : n);
  }

  /**
   * A value of a field that can have a fraction, with one decimal at least. Readers of JSON take 2
   * for an integer, so the field would change its type from row to row.
   */
  public static BigDecimal real(BigDecimal number) {
    BigDecimal trimmed = number.stripTrailingZeros();
    return trimmed.setScale(Math.max(1, trimmed.scale()));
  }

  /** An encoded value as a row shows it; null for a symbol that does not exist. */
  static @Nullable Object decode(Attribute attribute, long encoded) {
    return switch (attribute.type()) {
      case INTEGER, DECIMAL -> attribute.decode(encoded);
      case BOOLEAN -> (encoded == 0 || encoded == 1) ? Boolean.valueOf(encoded == 1) : null;
      case ENUM ->
          encoded >= 0 && encoded < attribute.symbols().size()
              ? attribute.symbols().get((int) encoded)
              : null;
    };
  }
}
