package io.zeph.shared.internal.text;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Helps with a misspelled name. */
public final class Suggestions {
  private static final int MAX_SHOWN_LENGTH = 64;
  private static final int MAX_LISTED = 16;

  private Suggestions() {}

  /** Returns " Did you mean x?" for the nearest known name, or "" if none is near. */
  public static String didYouMean(String typed, Collection<String> known) {
    String wanted = typed.toLowerCase(Locale.ROOT);
    int nearest = Math.min(3, Math.max(1, wanted.length() / 3)) + 1;
    String suggestion = "";
    for (String name : known.stream().sorted().toList()) {
      if (Math.abs(name.length() - wanted.length()) < nearest) {
        int distance = distance(wanted, name.toLowerCase(Locale.ROOT));
        if (distance < nearest) {
          nearest = distance;
          suggestion = " Did you mean " + name + "?";
        }
      }
    }
    return suggestion;
  }

  /** A sentence that calls a name unknown, then the nearest known name or else a list of them. */
  public static String unknown(String what, String typed, Collection<String> known) {
    String hint = didYouMean(typed, known);
    if (hint.isEmpty() && !known.isEmpty()) {
      String listed = known.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
      hint = " Choose from " + listed + (known.size() > MAX_LISTED ? " and more." : ".");
    }
    return "unknown " + what + " " + quote(typed) + "." + hint;
  }

  /** A name as typed, cut short and on one line, for a message. */
  public static String quote(String typed) {
    String shown =
        typed.length() > MAX_SHOWN_LENGTH ? typed.substring(0, MAX_SHOWN_LENGTH) + "..." : typed;
    return "'" + shown.replaceAll("[\\p{Cc}\\p{Cf}]", "?") + "'";
  }

  /** The edit distance, in which swapping two neighbours is one edit. */
  private static int distance(String a, String b) {
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int replaced = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
