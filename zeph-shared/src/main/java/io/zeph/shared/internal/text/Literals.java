package io.zeph.shared.internal.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads single values from text, the same way in a schema, a policy and a reading. */
public final class Literals {
  private static final int MAX_NUMBER_LENGTH = 400;

  /** Far beyond any long even after 400 digits, yet cheap to scale by. */
  private static final BigInteger MAX_EXPONENT = BigInteger.valueOf(1_000);

  private static final Pattern NUMBER =
      Pattern.compile("([+-]?(?:\\d++\\.?\\d*+|\\.\\d++))(?:[eE]([+-]?\\d++))?");

  private Literals() {}

  /** A decimal number. An exponent beyond a thousand, of either sign, counts as a thousand. */
  public static Optional<BigDecimal> number(String text) {
    Matcher parts = NUMBER.matcher(text.strip());
    if (text.length() > MAX_NUMBER_LENGTH || !parts.matches()) {
      return Optional.empty();
    }
    BigDecimal digits = new BigDecimal(parts.group(1));
    if (parts.group(2) == null) {
      return Optional.of(digits);
    }
    BigInteger exponent = new BigInteger(parts.group(2));
    return Optional.of(
        digits.scaleByPowerOfTen(exponent.min(MAX_EXPONENT).max(MAX_EXPONENT.negate()).intValue()));
  }

  /** A number in units of {@code 10^-scale}, if that is whole and fits a long. */
  public static OptionalLong units(String text, int scale) {
    try {
      return number(text).stream()
          .mapToLong(number -> number.scaleByPowerOfTen(scale).longValueExact())
          .findFirst();
    } catch (ArithmeticException e) {
      return OptionalLong.empty();
    }
  }

  public static Optional<Boolean> truth(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> Optional.of(true);
      case "false", "no", "off", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  /** The index of a symbol, or -1. Letter case counts only where it tells two symbols apart. */
  public static int symbol(String text, List<String> symbols) {
    String wanted = text.strip();
    int exact = symbols.indexOf(wanted);
    if (exact >= 0) {
      return exact;
    }
    List<String> alike = symbols.stream().filter(wanted::equalsIgnoreCase).toList();
    return alike.size() == 1 ? symbols.indexOf(alike.get(0)) : -1;
  }
}
