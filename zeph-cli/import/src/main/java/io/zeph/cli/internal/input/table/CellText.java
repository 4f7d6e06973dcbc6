package io.zeph.cli.internal.input.table;

import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;

/** What holds for the text of any cell. */
public final class CellText {
  private static final char NO_BREAK_SPACE = 0xa0;
  private static final char END_OF_FILE = 0x1a;
  private static final Pattern YEAR_OR_CLOCK = Pattern.compile("\\d{4}|\\d:\\d\\d");
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?i)((grand |sub-?)?total(s|e|es)?|totaal|sum(me|mary)?|gesamt(summe)?|average|mean)"
              + "([:\\h].*)?");

  private CellText() {}

  /** Drops the spaces around a text, and writes its spaces and accents as a keyboard does. */
  public static String tidy(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isSpace(cell.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(cell.charAt(end - 1))) {
      end--;
    }
    return Normalizer.normalize(
        cell.substring(start, end).replace(NO_BREAK_SPACE, ' '), Normalizer.Form.NFC);
  }

  /** Exports write {@code ="0042"} so that a spreadsheet keeps every digit. */
  static String withoutFormula(String cell) {
    return cell.length() > 2 && cell.startsWith("=\"") && cell.endsWith("\"")
        ? tidy(cell.substring(2, cell.length() - 1).replace("\"\"", "\""))
        : cell;
  }

  /** Whether it holds what decoding makes of bytes in another encoding. */
  static boolean isGarbled(String text) {
    return text.indexOf('\ufffd') >= 0;
  }

  /** Whether it could be a number or a time, and so is no column's name. */
  public static boolean isData(String cell) {
    int sign = cell.length() > 1 && "+-.,".indexOf(cell.charAt(0)) >= 0 ? 1 : 0;
    return !cell.isEmpty()
        && (Character.isDigit(cell.charAt(sign)) || YEAR_OR_CLOCK.matcher(cell).find());
  }

  /** Whether it is what reports write at the start of a row of totals. */
  public static boolean isTotalLabel(String cell) {
    return TOTAL.matcher(cell).matches();
  }

  static boolean areBlankFrom(int column, List<String> cells) {
    for (int i = column; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || c == '\ufeff'
        || c == END_OF_FILE;
  }
}
