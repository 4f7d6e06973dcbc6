package io.zeph.shared.internal.text;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.InvalidInputException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A recipient's public keys as one word, for policies and queries. It has a checksum, since what is
 * released to a mistyped key is lost.
 */
public final class RecipientText {
  private static final int VERSION = 1;
  private static final String PREFIX = "zeph-recipient-v";
  private static final Pattern WORD = Pattern.compile(PREFIX + "(\\d{1,9}):(.*)");
  private static final int CHECKSUM_LENGTH = 5;
  private static final int LENGTH = 2 * PublicKeys.KEY_LENGTH + CHECKSUM_LENGTH;

  private RecipientText() {}

  public static String format(PublicKeys keys) {
    ByteBuffer bytes =
        ByteBuffer.allocate(LENGTH)
            .put(keys.signing().asBuffer())
            .put(keys.agreement().asBuffer())
            .put(keys.id().prefix(CHECKSUM_LENGTH).asBuffer());
    return PREFIX + VERSION + ":" + Base64.getUrlEncoder().encodeToString(bytes.array());
  }

  /** Throws {@link InvalidInputException}, which never quotes the text: it may be a private key. */
  public static PublicKeys parse(String text) {
    Matcher word = WORD.matcher(text.strip());
    if (!word.matches()) {
      throw new InvalidInputException(
          "a recipient is a public key that starts with %s%d:, as zeph recipient show prints it"
              .formatted(PREFIX, VERSION));
    }
    if (Integer.parseInt(word.group(1)) != VERSION) {
      throw new InvalidInputException(
          "the recipient has format version %s, and this release of Zeph reads version %d"
              .formatted(word.group(1), VERSION));
    }
    return decode(word.group(2))
        .filter(keys -> format(keys).equals(word.group()))
        .orElseThrow(
            () -> new InvalidInputException("the recipient's key is mistyped or cut short"));
  }

  private static Optional<PublicKeys> decode(String base64) {
    if (!base64.matches("[A-Za-z0-9_-]{" + LENGTH / 3 * 4 + "}")) {
      return Optional.empty();
    }
    byte[] bytes = Base64.getUrlDecoder().decode(base64);
    int half = PublicKeys.KEY_LENGTH;
    return Optional.of(
        new PublicKeys(
            Bytes.of(Arrays.copyOf(bytes, half)),
            Bytes.of(Arrays.copyOfRange(bytes, half, 2 * half))));
  }
}
