package io.zeph.crypto.internal.identity;

import java.util.Optional;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;
import org.bouncycastle.crypto.params.X25519PublicKeyParameters;
import org.bouncycastle.util.Arrays;

/** One message in HPKE's base mode (RFC 9180), as the encapsulated key and then the ciphertext. */
final class Hpke {
  private static final int ENCAPSULATION_LENGTH = 32;
  private static final int TAG_LENGTH = 16;

  private Hpke() {}

  /** Throws {@link IllegalStateException} if the recipient's key has low order. */
  static byte[] seal(byte[] recipient, byte[] info, byte[] aad, byte[] plaintext, byte[] seed) {
    HPKE suite = suite();
    HPKEContextWithEncapsulation context =
        suite.setupBaseS(new X25519PublicKeyParameters(recipient), info, suite.deriveKeyPair(seed));
    try {
      return Arrays.concatenate(context.getEncapsulation(), context.seal(aad, plaintext));
    } catch (InvalidCipherTextException e) {
      throw new AssertionError("encryption checks no tag", e);
    }
  }

  static Optional<byte[]> open(
      AsymmetricCipherKeyPair recipient, byte[] info, byte[] aad, byte[] sealed) {
    if (sealed.length < ENCAPSULATION_LENGTH + TAG_LENGTH) {
      return Optional.empty();
    }
    byte[] encapsulation = Arrays.copyOf(sealed, ENCAPSULATION_LENGTH);
    byte[] ciphertext = Arrays.copyOfRange(sealed, ENCAPSULATION_LENGTH, sealed.length);
    try {
      return Optional.of(suite().setupBaseR(encapsulation, recipient, info).open(aad, ciphertext));
    } catch (InvalidCipherTextException | IllegalStateException e) {
      // Bouncy Castle throws the second of these for an encapsulated key of low order.
      return Optional.empty();
    }
  }

  private static HPKE suite() {
    return new HPKE(
        HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128);
  }
}
