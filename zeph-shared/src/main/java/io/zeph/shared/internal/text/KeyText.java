package io.zeph.shared.internal.text;

import io.zeph.crypto.internal.Secret;
import io.zeph.shared.InvalidInputException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One line of text that holds a 32-byte secret, such as the seed of a service's keys. */
public final class KeyText {
  public static final int LENGTH = 32;
  private static final int VERSION = 1;
  private static final Pattern LINE = Pattern.compile("zeph-key-v(\\d{1,9}):(.*)");

  private KeyText() {}

  public static String format(Secret secret) {
    return "zeph-key-v" + VERSION + ":" + HexFormat.of().formatHex(secret.expose());
  }

  public static Secret parse(String source, String text) {
    Matcher line = LINE.matcher(text.strip());
    if (!line.matches()) {
      throw new InvalidInputException(source + ": not a Zeph key file");
    }
    if (Integer.parseInt(line.group(1)) != VERSION) {
      throw new InvalidInputException(
          "%s: the key has format version %s, and this release of Zeph reads version %d"
              .formatted(source, line.group(1), VERSION));
    }
    if (!line.group(2).matches("[0-9a-f]{" + 2 * LENGTH + "}")) {
      throw new InvalidInputException(source + ": the key is damaged");
    }
    return Secret.of(HexFormat.of().parseHex(line.group(2)));
  }
}
