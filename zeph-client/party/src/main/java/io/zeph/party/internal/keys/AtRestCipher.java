package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.Format;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/** Encrypts what is stored: a version byte, a random nonce, and AES-GCM. */
public final class AtRestCipher {
  public static final int KEY_LENGTH = 16;

  private static final String LABEL = "zeph/v1/at-rest";
  private static final byte VERSION = 1;
  private static final int HEADER = 1 + Nonce.LENGTH;

  private AtRestCipher() {}

  /** The key is derived from {@code root} and {@code subject}, so rows cannot be swapped. */
  public static byte[] seal(Secret root, String subject, byte[] plaintext, SecureRandom random) {
    return sealUnder(key(Kdf.extract(root), subject), plaintext, random);
  }

  /** Empty if the key is wrong or the bytes are damaged. */
  public static Optional<byte[]> open(Secret root, String subject, byte[] sealed) {
    if (sealed.length > 0 && sealed[0] != VERSION) {
      throw new ZephException(
          Format.unreadable("a stored secret", Byte.toUnsignedInt(sealed[0]), VERSION));
    }
    return openUnder(key(Kdf.extract(root), subject), sealed);
  }

  public static byte[] sealUnder(Secret key, byte[] plaintext, SecureRandom random) {
    Nonce nonce = Nonce.random(random);
    byte[] ciphertext = Gcm.seal(key.expose(), nonce, plaintext);
    return ByteBuffer.allocate(HEADER + ciphertext.length)
        .put(VERSION)
        .put(nonce.toArray())
        .put(ciphertext)
        .array();
  }

  /** Takes any bytes. */
  public static Optional<byte[]> openUnder(Secret key, byte[] sealed) {
    ByteBuffer header = ByteBuffer.wrap(sealed);
    if (sealed.length < HEADER || header.get() != VERSION) {
      return Optional.empty();
    }
    long prefix = header.getLong();
    int counter = header.getInt();
    return counter < 0
        ? Optional.empty()
        : Gcm.open(
            key.expose(),
            new Nonce(prefix, counter),
            Arrays.copyOfRange(sealed, HEADER, sealed.length));
  }

  /** The key for a subject, from what {@link Kdf#extract} has made of the root. */
  public static Secret key(Secret extracted, String subject) {
    return Kdf.expand(extracted, LABEL, KEY_LENGTH, subject.getBytes(StandardCharsets.UTF_8));
  }
}
