package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.shared.ZephException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/** Encrypts what is stored: a version byte, a random nonce, and AES-GCM. */
public final class Envelope {
  private static final byte VERSION = 1;
  private static final int HEADER = 1 + Nonce.LENGTH;
  private static final int KEY_LENGTH = 16;

  private Envelope() {}

  /** The key is derived from {@code root} and {@code subject}, so rows cannot be swapped. */
  public static byte[] seal(Secret root, String subject, byte[] plaintext, SecureRandom random) {
    Nonce nonce = Nonce.random(random);
    byte[] ciphertext = Gcm.seal(key(root, subject), nonce, plaintext);
    return ByteBuffer.allocate(HEADER + ciphertext.length)
        .put(VERSION)
        .put(nonce.toArray())
        .put(ciphertext)
        .array();
  }

  /** Empty if the key is wrong or the bytes are damaged. */
  public static Optional<byte[]> open(Secret root, String subject, byte[] sealed) {
    if (sealed.length < HEADER) {
      return Optional.empty();
    }
    ByteBuffer header = ByteBuffer.wrap(sealed);
    int version = Byte.toUnsignedInt(header.get());
    if (version != VERSION) {
      throw new ZephException(
          "a stored secret has format version %d, and this release of Zeph reads version %d"
              .formatted(version, VERSION));
    }
    long prefix = header.getLong();
    int counter = header.getInt();
    return counter < 0
        ? Optional.empty()
        : Gcm.open(
            key(root, subject),
            new Nonce(prefix, counter),
            Arrays.copyOfRange(sealed, HEADER, sealed.length));
  }

  private static byte[] key(Secret root, String subject) {
    return Kdf.derive(root, "zeph/v1/at-rest", KEY_LENGTH, subject.getBytes(StandardCharsets.UTF_8))
        .expose();
  }
}
