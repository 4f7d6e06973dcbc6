package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Gcm;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import org.bouncycastle.util.Arrays;

/**
 * One message in HPKE's base mode (RFC 9180), as the encapsulated key and then the ciphertext.
 * Bouncy Castle's HPKE cannot take another X25519, so the key schedule is here.
 */
final class Hpke {
  private static final int KEY_LENGTH = Backend.X25519_LENGTH;
  private static final int TAG_LENGTH = 16;
  private static final byte[] NONE = {};
  private static final byte[] BASE_MODE = {0};

  // DHKEM(X25519, HKDF-SHA256), and the suite of that, HKDF-SHA256 and AES-128-GCM.
  private static final byte[] KEM = ascii("HPKE-v1KEM\0\040");
  private static final byte[] SUITE = ascii("HPKE-v1HPKE\0\040\0\1\0\1");
  private static final byte[] NO_PSK_ID = extract(SUITE, NONE, "psk_id_hash", NONE);

  private Hpke() {}

  /** Empty if the recipient's key has low order. */
  static Optional<byte[]> seal(
      Backend curve, byte[] recipient, byte[] info, byte[] aad, byte[] plaintext, byte[] seed) {
    byte[] ephemeral = expand(KEM, extract(KEM, NONE, "dkp_prk", seed), "sk", NONE, KEY_LENGTH);
    byte[] encapsulation = curve.agreementKey(ephemeral);
    return secret(curve.agree(ephemeral, recipient), encapsulation, recipient)
        .flatMap(secret -> crypt(Cipher.ENCRYPT_MODE, secret, info, aad, plaintext))
        .map(ciphertext -> Arrays.concatenate(encapsulation, ciphertext));
  }

  static Optional<byte[]> open(
      Backend curve, byte[] privateKey, byte[] publicKey, byte[] info, byte[] aad, byte[] sealed) {
    if (sealed.length < KEY_LENGTH + TAG_LENGTH) {
      return Optional.empty();
    }
    byte[] encapsulation = Arrays.copyOf(sealed, KEY_LENGTH);
    byte[] ciphertext = Arrays.copyOfRange(sealed, KEY_LENGTH, sealed.length);
    return secret(curve.agree(privateKey, encapsulation), encapsulation, publicKey)
        .flatMap(secret -> crypt(Cipher.DECRYPT_MODE, secret, info, aad, ciphertext));
  }

  /** Empty if either key has low order. */
  private static Optional<byte[]> secret(byte[] agreed, byte[] encapsulation, byte[] recipient) {
    if (Arrays.areAllZeroes(agreed, 0, KEY_LENGTH)) {
      return Optional.empty();
    }
    byte[] context = Arrays.concatenate(encapsulation, recipient);
    return Optional.of(
        expand(KEM, extract(KEM, NONE, "eae_prk", agreed), "shared_secret", context, KEY_LENGTH));
  }

  /** Empty if a ciphertext's tag is wrong. */
  private static Optional<byte[]> crypt(
      int mode, byte[] shared, byte[] info, byte[] aad, byte[] text) {
    byte[] context =
        Arrays.concatenate(BASE_MODE, NO_PSK_ID, extract(SUITE, NONE, "info_hash", info));
    byte[] secret = extract(SUITE, shared, "secret", NONE);
    byte[] key = expand(SUITE, secret, "key", context, Backend.AES_KEY_LENGTH);
    try {
      Cipher cipher =
          Gcm.keyed(mode, key, expand(SUITE, secret, "base_nonce", context, Nonce.LENGTH));
      cipher.updateAAD(aad);
      return Optional.of(cipher.doFinal(text));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  private static byte[] extract(byte[] suite, byte[] salt, String label, byte[] key) {
    return Kdf.hkdfExtract(salt, Arrays.concatenate(suite, ascii(label), key));
  }

  private static byte[] expand(
      byte[] suite, byte[] extracted, String label, byte[] info, int length) {
    byte[] size = {0, (byte) length};
    return Kdf.hkdfExpand(extracted, Arrays.concatenate(size, suite, ascii(label), info), length);
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
