package io.zeph.cli.internal.input;

import java.util.regex.Pattern;

/**
 * Rewrites a column's numbers with a decimal point and no grouping. Only a number like 1,234 or
 * 1.234 can be read in two ways, and for those the whole column is observed first.
 */
final class NumberColumn {
  private static final String EXPONENT = "([eE][-+]?\\d+)?";
  private static final Pattern TWO_WAYS = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern DECIMAL_POINT = Pattern.compile("[-+]?\\d*\\.\\d+" + EXPONENT);
  private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?\\d*,\\d+" + EXPONENT);
  private static final Pattern GROUPED_BY_COMMA = grouped(",", "\\.");
  private static final Pattern GROUPED_BY_POINT = grouped("\\.", ",");
  private static final Pattern GROUPED_BY_SPACE = grouped("[\\h'’]", "[.,]");
  private static final Pattern SPACE = Pattern.compile("[\\h'’]");

  private final String name;
  private final boolean integer;
  private final boolean semicolons;
  private boolean sawDecimalPoint;
  private boolean sawDecimalComma;
  private boolean sawGroupingPoint;

  NumberColumn(String name, boolean integer, char separator) {
    this.name = name;
    this.integer = integer;
    this.semicolons = separator == ';';
  }

  void observe(String cell) {
    if (matches(TWO_WAYS, cell)) {
      sawDecimalComma |= semicolons && cell.contains(",");
    } else if (matches(DECIMAL_POINT, cell) || matches(GROUPED_BY_COMMA, cell)) {
      sawDecimalPoint |= cell.contains(".") || cell.contains(",");
    } else if (matches(DECIMAL_COMMA, cell)) {
      sawDecimalComma = true;
    } else if (matches(GROUPED_BY_POINT, cell)) {
      sawDecimalComma = true;
      sawGroupingPoint = true;
    }
  }

  /** Text that is no number in any spelling comes back as it is. */
  String normalize(String cell) {
    String text = cell.replace('\u2212', '-');
    if (matches(TWO_WAYS, text)) {
      boolean decimal = text.contains(",") ? commaIsDecimal() : pointIsDecimal();
      return decimal ? text.replace(',', '.') : text.replace(",", "").replace(".", "");
    }
    if (matches(DECIMAL_POINT, text)) {
      return text;
    }
    if (matches(GROUPED_BY_COMMA, text)) {
      return text.replace(",", "");
    }
    if (matches(DECIMAL_COMMA, text) || matches(GROUPED_BY_POINT, text)) {
      return text.replace(".", "").replace(',', '.');
    }
    return matches(GROUPED_BY_SPACE, text)
        ? SPACE.matcher(text).replaceAll("").replace(',', '.')
        : text;
  }

  private boolean commaIsDecimal() {
    if (semicolons || sawDecimalComma != sawDecimalPoint) {
      return semicolons || sawDecimalComma;
    }
    if (integer && !sawDecimalComma) {
      return false;
    }
    throw ambiguous("comma");
  }

  private boolean pointIsDecimal() {
    if (sawGroupingPoint && !sawDecimalPoint) {
      return false;
    }
    boolean mayGroup = sawDecimalComma || (semicolons && integer);
    if (!mayGroup || (sawDecimalPoint && !sawGroupingPoint)) {
      return true;
    }
    throw ambiguous("point");
  }

  private InvalidRowException ambiguous(String mark) {
    return new InvalidRowException(
        name
            + " is ambiguous: its "
            + mark
            + " could mark decimals or thousands; save the file with one decimal mark and no"
            + " thousands separator");
  }

  private static boolean matches(Pattern pattern, String text) {
    return pattern.matcher(text).matches();
  }

  private static Pattern grouped(String group, String decimal) {
    return Pattern.compile("[-+]?[1-9]\\d{0,2}(" + group + "\\d{3}){1,6}(" + decimal + "\\d+)?");
  }
}
