package io.zeph.crypto.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Engine;
import java.security.SecureRandom;

/** A party's Ed25519 key for signatures and its X25519 key for agreement, of 32 bytes each. */
public record PublicKeys(Bytes signing, Bytes agreement) {
  public static final int KEY_LENGTH = 32;
  public static final int ID_LENGTH = 16;

  public PublicKeys {
    if (signing.length() != KEY_LENGTH || agreement.length() != KEY_LENGTH) {
      throw new IllegalArgumentException("a public key has " + KEY_LENGTH + " bytes");
    }
  }

  /** Names the party. It is a hash, computed on each call. */
  public Bytes id() {
    return Hashes.sha256("zeph/v1/party-id", signing.toArray(), agreement.toArray())
        .prefix(ID_LENGTH);
  }

  /** False for anything but this party's signature of this label and message. */
  public boolean verify(String label, Bytes message, Bytes signature) {
    return verifyUnframed(Hashes.frame(label, message.toArray()), signature.toArray());
  }

  /**
   * Encrypts to this party, adding 48 bytes. The result does not say who sealed it.
   *
   * @throws WeakKeyException if the agreement key has low order
   */
  public Bytes seal(String label, Bytes context, byte[] plaintext, SecureRandom random) {
    byte[] info = Hashes.frame(label, context.toArray());
    byte[] seed = Secret.random(KEY_LENGTH, random).expose();
    return Hpke.seal(
            Engine.current().backend(), agreement.toArray(), info, new byte[0], plaintext, seed)
        .map(Bytes::wrap)
        .orElseThrow(() -> new WeakKeyException(this));
  }

  boolean verifyUnframed(byte[] message, byte[] signature) {
    return Engine.current().backend().verify(signing.toArray(), message, signature);
  }
}
