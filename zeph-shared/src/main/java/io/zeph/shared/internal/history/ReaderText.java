package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.InvalidInputException;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lines of text that an owner and a reader hand each other. */
public final class ReaderText {
  private static final int VERSION = 1;
  private static final Pattern KEY = Pattern.compile("zeph-reader-v(\\d{1,9}):(.*)");
  private static final int HEX_DIGITS = 2 * PublicKeys.KEY_LENGTH;
  private static final int CHECK_BYTES = 4;
  private static final String PASS = "zeph-pass:";

  private ReaderText() {}

  /** Both public keys and the start of their id, which shows a slip in copying. */
  public static String formatKey(PublicKeys keys) {
    return "zeph-reader-v"
        + VERSION
        + ":"
        + keys.signing()
        + keys.agreement()
        + keys.id().prefix(CHECK_BYTES);
  }

  public static PublicKeys parseKey(String text) {
    Matcher line = KEY.matcher(unfolded(text));
    if (!line.matches()) {
      throw new InvalidInputException(
          "a reader's public key starts with zeph-reader-v1: and comes from zeph key public");
    }
    if (Integer.parseInt(line.group(1)) != VERSION) {
      throw new InvalidInputException(
          "the reader's key has format version %s, and this release of Zeph reads version %d"
              .formatted(line.group(1), VERSION));
    }
    String hex = line.group(2).toLowerCase(Locale.ROOT);
    if (hex.matches("[0-9a-f]{" + 2 * (HEX_DIGITS + CHECK_BYTES) + "}")) {
      PublicKeys keys =
          new PublicKeys(
              Bytes.fromHex(hex.substring(0, HEX_DIGITS)),
              Bytes.fromHex(hex.substring(HEX_DIGITS, 2 * HEX_DIGITS)));
      if (hex.endsWith(keys.id().prefix(CHECK_BYTES).hex())) {
        return keys;
      }
    }
    throw new InvalidInputException("the reader's public key is damaged or cut short");
  }

  public static String formatPass(SignedCommand pass) {
    return PASS
        + Base64.getUrlEncoder().withoutPadding().encodeToString(SignedCommand.FORMAT.encode(pass));
  }

  public static SignedCommand parsePass(String text) {
    String line = text.strip();
    if (!line.startsWith(PASS)) {
      throw new InvalidInputException("a pass must start with " + PASS);
    }
    try {
      return SignedCommand.FORMAT.decode(
          Base64.getUrlDecoder().decode(line.substring(PASS.length())),
          problem -> new InvalidInputException("cannot read the pass: " + problem));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the pass is damaged: it is not Base64");
    }
  }

  /** Mail programs fold long lines, and editors add a byte order mark. */
  private static String unfolded(String text) {
    return text.replaceAll("[\\s\\h\uFEFF]", "");
  }
}
