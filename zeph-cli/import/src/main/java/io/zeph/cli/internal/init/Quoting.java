package io.zeph.cli.internal.init;

import io.zeph.shared.internal.text.Suggestions;
import java.util.regex.Pattern;

/** Keeps a user's text from being read as YAML or as a shell's syntax. */
final class Quoting {
  private static final Pattern YAML_WORD =
      Pattern.compile("(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z_]\\w*");
  private static final Pattern SHELL_WORD = Pattern.compile("[\\w./-][\\w./:=+-]*");

  private Quoting() {}

  static String yaml(String text) {
    if (YAML_WORD.matcher(text).matches()) {
      return text;
    }
    StringBuilder quoted = new StringBuilder("\"");
    text.codePoints()
        .forEach(
            c -> {
              String character = Character.toString(c);
              quoted.append(
                  character.matches("[\\p{C}\\p{Zl}\\p{Zp}]")
                      ? "\\U%08X".formatted(c)
                      : character.replace("\\", "\\\\").replace("\"", "\\\""));
            });
    return quoted.append('"').toString();
  }

  /** For a comment, which ends with its line. */
  static String comment(String text) {
    return Suggestions.quote(text).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
  }

  /** For any POSIX shell. */
  static String shell(String text) {
    return SHELL_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
