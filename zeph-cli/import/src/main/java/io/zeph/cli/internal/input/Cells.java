package io.zeph.cli.internal.input;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;

/** What holds for the text of any cell. */
final class Cells {
  private static final Set<String> MISSING = Set.of("", "na", "n/a", "null");
  private static final int LONGEST_MISSING = 4;

  private Cells() {}

  /** Drops the spaces around a text, and composes accents as a keyboard does. */
  static String tidy(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isSpace(cell.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(cell.charAt(end - 1))) {
      end--;
    }
    return Normalizer.normalize(cell.substring(start, end), Normalizer.Form.NFC);
  }

  static boolean isMissing(String cell) {
    return cell.length() <= LONGEST_MISSING && MISSING.contains(cell.toLowerCase(Locale.ROOT));
  }

  /** A byte-order mark is left inside a file that was joined from several. */
  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff';
  }
}
