package io.zeph.crypto.internal.auth;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hmac;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Gcm;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.bouncycastle.util.Arrays;

/**
 * Encrypts whole messages with AES-GCM, under a nonce that is a MAC of the plaintext. It needs no
 * randomness, and a key that seals twice shows only whether both messages are the same.
 */
public final class Box {
  private final Secret key;
  private final Hmac nonces;

  public Box(Secret secret) {
    key = Kdf.derive(secret, "zeph/v1/box-key", Backend.AES_KEY_LENGTH);
    nonces = new Hmac(Kdf.derive(secret, "zeph/v1/box-nonce", 32));
  }

  public Bytes seal(byte[] plaintext) {
    ByteBuffer mac = ByteBuffer.wrap(nonces.tag(plaintext, plaintext.length));
    Nonce nonce = new Nonce(mac.getLong(), mac.getInt() >>> 1);
    return Bytes.of(Arrays.concatenate(nonce.toArray(), Gcm.seal(key.expose(), nonce, plaintext)));
  }

  /** Empty unless this key sealed these bytes. */
  public Optional<byte[]> open(Bytes sealed) {
    ByteBuffer in = sealed.asBuffer();
    if (in.remaining() < Nonce.LENGTH || in.getInt(Long.BYTES) < 0) {
      return Optional.empty();
    }
    Nonce nonce = new Nonce(in.getLong(), in.getInt());
    byte[] ciphertext = new byte[in.remaining()];
    in.get(ciphertext);
    return Gcm.open(key.expose(), nonce, ciphertext);
  }
}
