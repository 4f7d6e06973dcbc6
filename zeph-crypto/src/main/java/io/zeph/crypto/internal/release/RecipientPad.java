package io.zeph.crypto.internal.release;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Aes;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Optional;

/**
 * Encrypts a result for one recipient: a fresh pad is added to the vector, and the pad's key is
 * encrypted with HPKE. Padded vectors still add up, so a row holds one total and one short key for
 * each pad.
 */
public final class RecipientPad {
  /** The length of a sealed key. */
  public static final int SEALED_LENGTH = 64;

  private static final String LABEL = "zeph/v1/recipient-pad";
  private static final byte[] ZERO_NONCE = new byte[Nonce.LENGTH];
  private static final ThreadLocal<Aes> AES = ThreadLocal.withInitial(Aes::new);

  private RecipientPad() {}

  /**
   * Pads the values, and returns the sealed key.
   *
   * @throws WeakKeyException if anyone could open what is sealed to this recipient
   */
  public static Bytes add(
      PublicKeys recipient, Bytes plan, long windowStart, long[] values, SecureRandom random) {
    byte[] key = Secret.random(Backend.AES_KEY_LENGTH, random).expose();
    Bytes sealed = recipient.seal(LABEL, context(plan, windowStart), key, random);
    AES.get().addKeystream(key, ZERO_NONCE, 1, values, 0, values.length);
    return sealed;
  }

  /** Takes one pad off, and tells whether it was sealed to this recipient for this window. */
  public static boolean remove(
      PrivateKeys recipient, Bytes plan, long windowStart, Bytes sealed, long[] values) {
    Optional<byte[]> key =
        recipient
            .open(LABEL, context(plan, windowStart), sealed)
            .filter(bytes -> bytes.length == Backend.AES_KEY_LENGTH);
    key.ifPresent(bytes -> AES.get().addKeystream(bytes, ZERO_NONCE, -1, values, 0, values.length));
    return key.isPresent();
  }

  private static Bytes context(Bytes plan, long windowStart) {
    return Bytes.of(
        ByteBuffer.allocate(plan.length() + Long.BYTES)
            .put(plan.asBuffer())
            .putLong(windowStart)
            .array());
  }
}
