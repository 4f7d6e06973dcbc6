package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** GMAC on a cipher of its own, made at first use, which keeps the key schedule between calls. */
final class JavaGmac implements Backend.Gmac {
  private final SecretKeySpec key;
  private @Nullable Cipher cipher;
  private @Nullable Nonce lastNonce;

  JavaGmac(byte[] key) {
    this.key = new SecretKeySpec(key, "AES");
  }

  @Override
  public byte[] tag(Nonce nonce, byte[] data, int length) {
    if (cipher == null) {
      cipher = Aes.cipher(Gcm.TRANSFORMATION);
    }
    try {
      if (nonce.equals(lastNonce)) {
        // The JDK refuses one nonce twice in a row, but duplicates must be verified too.
        start(cipher, new Nonce(~nonce.prefix(), nonce.counter()));
      }
      start(cipher, nonce);
      cipher.updateAAD(data, 0, length);
      return cipher.doFinal();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GMAC failed", e);
    }
  }

  private void start(Cipher gcm, Nonce nonce) throws GeneralSecurityException {
    gcm.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(Gcm.TAG_BITS, nonce.toArray()));
    lastNonce = nonce;
  }
}
