package io.zeph.cli.internal.input.value;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a column's numbers with a decimal point and no grouping. Only a number like 1,234 or
 * 1.234 can be read in two ways, and for those the whole column is observed first.
 */
public final class NumberColumn {
  /** What {@code --decimal-mark} can say. */
  public enum Mark {
    POINT,
    COMMA
  }

  /** What the number columns of one file know together. */
  public static final class Convention {
    private final @Nullable Mark given;
    private boolean sawDecimalComma;

    public Convention(@Nullable Mark given) {
      this.given = given;
    }
  }

  private static final String EXPONENT = "([eE][-+]?\\d+)?";
  private static final Pattern TWO_WAYS = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern HUNDREDS = Pattern.compile("[-+]?[1-9]\\d\\d");
  private static final Pattern DECIMAL_POINT = Pattern.compile("[-+]?\\d*\\.\\d+" + EXPONENT);
  private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?\\d*,\\d+" + EXPONENT);
  private static final Pattern GROUPED_BY_COMMA = grouped(",", "\\.");
  private static final Pattern GROUPED_BY_POINT = grouped("\\.", ",");
  private static final Pattern GROUPED_BY_SPACE = grouped("[\\h'’]", "[.,]");
  private static final Pattern SPACE = Pattern.compile("[\\h'’]");

  private final String name;
  private final boolean integer;
  private final Convention file;
  private boolean sawDecimalPoint;
  private boolean sawDecimalComma;
  private boolean sawGroupingPoint;
  private boolean sawGroupingComma;

  /** Beside a plain 987, a 1.234 may well be the next thousand. */
  private boolean sawHundreds;

  /** Only in a pipe can a later row prove this wrong. */
  private boolean tookPointAsDecimal;

  public NumberColumn(String name, boolean integer, Convention file) {
    this.name = name;
    this.integer = integer;
    this.file = file;
  }

  /** The separator is the table's: those who write decimal commas separate cells by semicolons. */
  public void observe(String cell, char separator) {
    String text = cell.replace('\u2212', '-');
    if (text.indexOf('.') < 0 && text.indexOf(',') < 0) {
      sawHundreds = sawHundreds || matches(HUNDREDS, text);
    } else if (matches(TWO_WAYS, text)) {
      sawDecimalComma |= separator == ';' && text.contains(",");
    } else if (matches(DECIMAL_POINT, text)) {
      sawDecimalPoint = true;
    } else if (matches(GROUPED_BY_COMMA, text)) {
      sawDecimalPoint = true;
      sawGroupingComma = true;
    } else if (matches(DECIMAL_COMMA, text) || matches(GROUPED_BY_POINT, text)) {
      sawDecimalComma = true;
      sawGroupingPoint |= text.contains(".");
      file.sawDecimalComma = true;
    }
  }

  /** Text that is no number in any spelling comes back as it is. */
  public String normalize(String cell, char separator) {
    String text = cell.replace('\u2212', '-');
    if (tookPointAsDecimal && sawGroupingPoint) {
      throw InvalidRowException.withAdvice(
          name
              + " has points that mark thousands, but an earlier point was read as a decimal mark;"
              + " pass --decimal-mark comma");
    }
    if (matches(TWO_WAYS, text)) {
      boolean decimal = isDecimal(text.contains(",") ? Mark.COMMA : Mark.POINT, separator == ';');
      tookPointAsDecimal |= decimal && file.given == null && text.contains(".");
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

  private boolean isDecimal(Mark mark, boolean semicolons) {
    if (file.given != null) {
      return mark == file.given;
    }
    return mark == Mark.COMMA ? commaIsDecimal(semicolons) : pointIsDecimal(semicolons);
  }

  private boolean commaIsDecimal(boolean semicolons) {
    if (semicolons) {
      if (sawGroupingComma
          || (!file.sawDecimalComma && (sawDecimalPoint || (integer && sawHundreds)))) {
        throw ambiguous("comma");
      }
      return true;
    }
    if (sawDecimalComma != sawDecimalPoint) {
      return sawDecimalComma;
    }
    if (integer && !sawDecimalComma) {
      return false;
    }
    throw ambiguous("comma");
  }

  private boolean pointIsDecimal(boolean semicolons) {
    if (sawGroupingPoint && !sawDecimalPoint) {
      return false;
    }
    boolean mayGroup =
        sawDecimalComma || file.sawDecimalComma || (semicolons && (integer || sawHundreds));
    if (!mayGroup || (sawDecimalPoint && !sawGroupingPoint)) {
      return true;
    }
    throw ambiguous("point");
  }

  private InvalidRowException ambiguous(String mark) {
    return InvalidRowException.withAdvice(
        name
            + " is ambiguous: its "
            + mark
            + " could mark decimals or thousands; pass --decimal-mark point or"
            + " --decimal-mark comma");
  }

  private static boolean matches(Pattern pattern, String text) {
    return pattern.matcher(text).matches();
  }

  private static Pattern grouped(String group, String decimal) {
    return Pattern.compile("[-+]?[1-9]\\d{0,2}(" + group + "\\d{3}){1,6}(" + decimal + "\\d+)?");
  }
}
