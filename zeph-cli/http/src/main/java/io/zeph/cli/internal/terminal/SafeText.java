package io.zeph.cli.internal.terminal;

import java.util.function.IntPredicate;

/** Keeps users' text from steering a terminal. */
public final class SafeText {
  private SafeText() {}

  /** Spells control characters as JSON's Unicode escapes. */
  public static String of(String text) {
    return keeping(text, c -> false);
  }

  /** As {@link #of}, but leaves the characters that {@code allowed} accepts. */
  public static String keeping(String text, IntPredicate allowed) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isControl(c) && !allowed.test(c)) {
        safe.append(String.format("\\u%04x", (int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  /** C0 and C1 controls, line separators, and the marks that reorder the text around them. */
  private static boolean isControl(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }
}
