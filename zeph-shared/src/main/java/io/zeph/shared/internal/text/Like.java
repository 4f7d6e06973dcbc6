package io.zeph.shared.internal.text;

/**
 * SQL's LIKE. In a pattern, {@code %} is any text, {@code _} is one character, and a backslash
 * makes the next character plain.
 */
public final class Like {

  /**
   * For all patterns of a query together. A match takes at most the pattern's length in steps for
   * each character of the text.
   */
  public static final int MAX_CHARACTERS = 1000;

  public static final char ESCAPE = '\\';

  private Like() {}

  public static boolean matches(String pattern, String text) {
    int inPattern = 0;
    int inText = 0;
    // Only the latest % ever needs to take more text.
    int afterWildcard = -1;
    int wildcardEnd = 0;
    while (inText < text.length()) {
      if (pattern.startsWith("%", inPattern)) {
        afterWildcard = ++inPattern;
        wildcardEnd = inText;
        continue;
      }
      int next = step(pattern, inPattern, text.codePointAt(inText));
      if (next >= 0) {
        inPattern = next;
        inText = text.offsetByCodePoints(inText, 1);
      } else if (afterWildcard >= 0) {
        inPattern = afterWildcard;
        wildcardEnd = text.offsetByCodePoints(wildcardEnd, 1);
        inText = wildcardEnd;
      } else {
        return false;
      }
    }
    return pattern.chars().skip(inPattern).allMatch(rest -> rest == '%');
  }

  /** Where the pattern goes on if it takes this character, or else -1. */
  private static int step(String pattern, int at, int character) {
    if (pattern.startsWith("_", at)) {
      return at + 1;
    }
    int plain = at < pattern.length() && pattern.charAt(at) == ESCAPE ? at + 1 : at;
    return plain < pattern.length() && pattern.codePointAt(plain) == character
        ? plain + Character.charCount(character)
        : -1;
  }
}
