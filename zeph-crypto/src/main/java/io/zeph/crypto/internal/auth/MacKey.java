package io.zeph.crypto.internal.auth;

import io.zeph.crypto.internal.Hmac;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.security.MessageDigest;
import java.util.Objects;

/**
 * Authenticates {@code data[0, length)}: short messages with HMAC, long ones with GMAC, under
 * separate subkeys. Tags are compared in constant time. Not thread-safe.
 */
public final class MacKey {
  public static final int TAG_LENGTH = Hmac.TAG_LENGTH;

  private final Hmac hmac;
  private final Backend.Gmac gmac;

  private MacKey(Hmac hmac, Backend.Gmac gmac) {
    this.hmac = hmac;
    this.gmac = gmac;
  }

  public static MacKey of(Secret key) {
    return of(Engine.current(), key);
  }

  public static MacKey of(Engine engine, Secret key) {
    Secret gmacKey = Kdf.derive(key, "zeph/v1/gmac", Backend.AES_KEY_LENGTH);
    return new MacKey(
        new Hmac(Kdf.derive(key, "zeph/v1/hmac", 32)), engine.backend().gmac(gmacKey.expose()));
  }

  public byte[] hmac(byte[] data, int length) {
    Objects.checkFromIndexSize(0, length, data.length);
    return hmac.tag(data, length);
  }

  /** Whoever sees the tags of two different messages under one nonce can forge GMAC tags. */
  public byte[] gmac(Nonce nonce, byte[] data, int length) {
    Objects.checkFromIndexSize(0, length, data.length);
    return gmac.tag(nonce, data, length);
  }

  public boolean verifyHmac(byte[] data, int length, byte[] tag) {
    return MessageDigest.isEqual(hmac(data, length), tag);
  }

  public boolean verifyGmac(Nonce nonce, byte[] data, int length, byte[] tag) {
    return MessageDigest.isEqual(gmac(nonce, data, length), tag);
  }
}
