package io.zeph.shared.internal.encoding;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.text.Literals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Turns one attribute's values into encoded integers and back. It is immutable. Its errors are
 * {@link InvalidInputException}s that name the attribute and never quote the value.
 */
public final class ValueCodec {
  /** Below this size, scaling a double is off by less than the margin of {@link #NEAR_TIE}. */
  private static final double PRECISE_DOUBLES = 0x1p40;

  private static final double NEAR_TIE = 0.499;
  private static final int LONG_DIGITS = 19;
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");

  private final Attribute attribute;
  private final long unit;

  public ValueCodec(Attribute attribute) {
    this.attribute = attribute;
    this.unit = BigInteger.TEN.pow(attribute.scale()).longValueExact();
  }

  public Attribute attribute() {
    return attribute;
  }

  /** Encodes a number, a boolean, an enum constant or the text of one, within the bounds. */
  public long encode(Object value) {
    return bound(unbounded(value));
  }

  /** Clamps or rejects a value outside the bounds, as the schema declares. */
  public long bound(long encoded) {
    if (encoded >= attribute.min() && encoded <= attribute.max()) {
      return encoded;
    }
    if (attribute.clamp()) {
      return encoded < attribute.min() ? attribute.min() : attribute.max();
    }
    throw invalid(
        "is outside its range of " + format(attribute.min()) + " to " + format(attribute.max()));
  }

  /** Encodes without regard to the bounds. What no long can hold becomes the nearest long. */
  public long unbounded(Object value) {
    if (value instanceof CharSequence text) {
      return fromText(text.toString());
    } else if (value instanceof Long || value instanceof Integer) {
      return unboundedLong(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return unboundedDouble(number);
    } else if (value instanceof BigDecimal number && attribute.isNumber()) {
      return fromDecimal(number);
    } else if (value instanceof Number) {
      // A float's text has the digits that were meant, which widening to a double would spoil.
      return fromText(value.toString());
    } else if (value instanceof Boolean truth && attribute.type() == Attribute.Type.BOOLEAN) {
      return truth ? 1 : 0;
    } else if (value instanceof Boolean && attribute.type() == Attribute.Type.ENUM) {
      return fromText(value.toString());
    } else if (value instanceof Enum<?> constant) {
      return fromText(constant.name());
    } else if (value instanceof Map || value instanceof Iterable || value.getClass().isArray()) {
      throw invalid("is nested, but a reading holds single values only");
    }
    throw wrongType();
  }

  /** As {@link #unbounded}, for a whole number, without allocating. */
  public long unboundedLong(long value) {
    if (!attribute.isNumber()) {
      return fromText(Long.toString(value));
    }
    long encoded = value * unit;
    boolean fits = Math.multiplyHigh(value, unit) == (encoded >> (Long.SIZE - 1));
    return fits ? encoded : extreme(value < 0);
  }

  /** Rounds a double as its printed digits would be. It allocates only close to a tie. */
  public long unboundedDouble(double value) {
    double scaled = value * (double) unit;
    double nearest = Math.rint(scaled);
    boolean certain =
        attribute.type() == Attribute.Type.DECIMAL
            ? Math.abs(scaled - nearest) < NEAR_TIE
            : attribute.type() == Attribute.Type.INTEGER && scaled == nearest;
    return certain && Math.abs(scaled) < PRECISE_DOUBLES
        ? (long) nearest
        : fromText(Double.toString(value));
  }

  /** The Long, BigDecimal, Boolean or symbol that an encoded value stands for. */
  public Object decode(long encoded) {
    return switch (attribute.type()) {
      case INTEGER -> Long.valueOf(encoded);
      case DECIMAL -> attribute.decode(encoded);
      case BOOLEAN -> Boolean.valueOf(encoded != 0);
      case ENUM -> attribute.symbols().get(Math.toIntExact(encoded));
    };
  }

  /** The shortest plain text that encodes to this value. */
  public String format(long encoded) {
    return attribute.isNumber()
        ? attribute.decode(encoded).stripTrailingZeros().toPlainString()
        : decode(encoded).toString();
  }

  private long fromText(String text) {
    if (attribute.type() == Attribute.Type.BOOLEAN) {
      return Literals.truth(text).orElseThrow(this::wrongType) ? 1 : 0;
    }
    if (attribute.type() == Attribute.Type.ENUM) {
      int index = Literals.symbol(text, attribute.symbols());
      if (index < 0) {
        throw wrongType();
      }
      return index;
    }
    Optional<BigDecimal> number = Literals.number(text);
    if (number.isEmpty() && INFINITY.matcher(text.strip()).matches()) {
      return extreme(text.contains("-"));
    }
    return fromDecimal(number.orElseThrow(this::wrongType));
  }

  /** Looks at the magnitude first, since rescaling costs as much as the exponent is large. */
  private long fromDecimal(BigDecimal number) {
    if (number.signum() == 0) {
      return 0;
    }
    long wholeDigits = (long) number.precision() - number.scale() + attribute.scale();
    if (wholeDigits > LONG_DIGITS) {
      return extreme(number.signum() < 0);
    }
    BigDecimal rounded =
        wholeDigits < 0
            ? BigDecimal.ZERO
            : number.setScale(attribute.scale(), RoundingMode.HALF_EVEN);
    if (attribute.type() == Attribute.Type.INTEGER && rounded.compareTo(number) != 0) {
      throw invalid("is not a whole number");
    }
    BigInteger encoded = rounded.unscaledValue();
    return encoded.bitLength() < Long.SIZE ? encoded.longValue() : extreme(number.signum() < 0);
  }

  private static long extreme(boolean negative) {
    return negative ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  private InvalidInputException wrongType() {
    return invalid(
        switch (attribute.type()) {
          case INTEGER, DECIMAL -> "is not a number";
          case BOOLEAN -> "is neither true nor false";
          case ENUM -> "is not one of its symbols in the schema";
        });
  }

  private InvalidInputException invalid(String cause) {
    return new InvalidInputException(attribute.name() + " " + cause);
  }
}
