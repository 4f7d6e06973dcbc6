package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.wire.Format;

/** Verifies the MAC at the end of a message that {@link Format#decodeTagged} has read. */
public final class Tags {
  private Tags() {}

  public static boolean hasHmac(byte[] message, MacKey key) {
    return key.verifyHmac(message, Format.taggedLength(message), Format.tagOf(message));
  }

  public static boolean hasGmac(byte[] message, MacKey key, Nonce nonce) {
    return key.verifyGmac(nonce, message, Format.taggedLength(message), Format.tagOf(message));
  }
}
