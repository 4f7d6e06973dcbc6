package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-128-GCM from the JDK, for keys that are used once or a few times. */
public final class Gcm {
  static final String TRANSFORMATION = "AES/GCM/NoPadding";
  static final int TAG_BITS = 128;

  // Finding a cipher takes longer than a short message does.
  private static final ThreadLocal<Cipher> CIPHER =
      ThreadLocal.withInitial(() -> Aes.cipher(TRANSFORMATION));

  private Gcm() {}

  public static byte[] seal(byte[] key, Nonce nonce, byte[] plaintext) {
    try {
      return keyed(Cipher.ENCRYPT_MODE, key, nonce.toArray()).doFinal(plaintext);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  public static Optional<byte[]> open(byte[] key, Nonce nonce, byte[] ciphertext) {
    if (ciphertext.length < TAG_BITS / Byte.SIZE) {
      return Optional.empty();
    }
    try {
      return Optional.of(keyed(Cipher.DECRYPT_MODE, key, nonce.toArray()).doFinal(ciphertext));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  /** This thread's cipher, until it asks for the next. */
  public static Cipher keyed(int mode, byte[] key, byte[] nonce) throws GeneralSecurityException {
    SecretKeySpec spec = new SecretKeySpec(key, "AES");
    GCMParameterSpec parameters = new GCMParameterSpec(TAG_BITS, nonce);
    Cipher cipher = CIPHER.get();
    try {
      cipher.init(mode, spec, parameters);
    } catch (InvalidAlgorithmParameterException e) {
      // A cipher refuses its last key and nonce, but a box or an envelope may seal one text again.
      cipher = Aes.cipher(TRANSFORMATION);
      cipher.init(mode, spec, parameters);
    }
    return cipher;
  }
}
