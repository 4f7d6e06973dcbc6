package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-128-GCM from the JDK, for keys that are used once or a few times. */
public final class Gcm {
  static final String TRANSFORMATION = "AES/GCM/NoPadding";
  static final int TAG_BITS = 128;

  private Gcm() {}

  public static byte[] seal(byte[] key, Nonce nonce, byte[] plaintext) {
    try {
      return keyed(Cipher.ENCRYPT_MODE, key, nonce).doFinal(plaintext);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  public static Optional<byte[]> open(byte[] key, Nonce nonce, byte[] ciphertext) {
    if (ciphertext.length < TAG_BITS / Byte.SIZE) {
      return Optional.empty();
    }
    try {
      return Optional.of(keyed(Cipher.DECRYPT_MODE, key, nonce).doFinal(ciphertext));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  private static Cipher keyed(int mode, byte[] key, Nonce nonce) throws GeneralSecurityException {
    Cipher cipher = Aes.cipher(TRANSFORMATION);
    cipher.init(
        mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce.toArray()));
    return cipher;
  }
}
