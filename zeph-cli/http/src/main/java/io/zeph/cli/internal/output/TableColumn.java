package io.zeph.cli.internal.output;

import io.zeph.cli.internal.terminal.SafeText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;

/** Lays out one column: text to the left, numbers with their decimal points in line. */
final class TableColumn {
  /** Fractions up to this length are shown whole, so that sums stay exact. */
  private static final int EXACT_DECIMALS = 6;

  private static final int ROUNDED_DECIMALS = 4;
  private static final int ROUNDED_SIGNIFICANT_DIGITS = 4;

  /** Past this scale a number is shown as written, not as a row of zeros. */
  private static final int MAX_SCALE = 60;

  /** Longer text is printed in full, but does not push the other rows apart. */
  private static final int MAX_TEXT_WIDTH = 64;

  private final String field;
  private int textWidth;
  private int wholeWidth;
  private int fractionWidth;

  TableColumn(String field) {
    this.field = field;
    this.textWidth = length(SafeText.of(field));
  }

  void measure(Map<String, PrintedValue> row) {
    PrintedValue cell = row.getOrDefault(field, PrintedValue.ABSENT);
    String text = text(cell);
    if (cell.kind() == PrintedValue.Kind.NUMBER) {
      wholeWidth = Math.max(wholeWidth, text.length() - fractionLength(text));
      fractionWidth = Math.max(fractionWidth, fractionLength(text));
    } else {
      textWidth = Math.max(textWidth, Math.min(length(text), MAX_TEXT_WIDTH));
    }
  }

  String title() {
    return pad(SafeText.of(field));
  }

  String rule() {
    return "-".repeat(width());
  }

  String render(Map<String, PrintedValue> row) {
    PrintedValue cell = row.getOrDefault(field, PrintedValue.ABSENT);
    String text = text(cell);
    boolean number = cell.kind() == PrintedValue.Kind.NUMBER;
    return pad(number ? text + " ".repeat(fractionWidth - fractionLength(text)) : text);
  }

  private int width() {
    return Math.max(textWidth, wholeWidth + fractionWidth);
  }

  private String pad(String text) {
    String padding = " ".repeat(Math.max(0, width() - length(text)));
    return wholeWidth > 0 ? padding + text : text + padding;
  }

  private static String text(PrintedValue cell) {
    return switch (cell.kind()) {
      case NULL -> "null";
      case NUMBER -> rounded(cell.text());
      case ABSENT, TEXT, JSON -> SafeText.of(cell.text());
    };
  }

  private static String rounded(String digits) {
    BigDecimal number = new BigDecimal(digits);
    if (number.scale() <= EXACT_DECIMALS || number.scale() > MAX_SCALE) {
      return digits;
    }
    int leadingZeros = number.signum() == 0 ? 0 : number.scale() - number.precision();
    int scale = Math.max(ROUNDED_DECIMALS, leadingZeros + ROUNDED_SIGNIFICANT_DIGITS);
    return number.setScale(Math.min(scale, number.scale()), RoundingMode.HALF_EVEN).toPlainString();
  }

  private static int fractionLength(String number) {
    int point = number.indexOf('.');
    return point < 0 ? 0 : number.length() - point;
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }
}
