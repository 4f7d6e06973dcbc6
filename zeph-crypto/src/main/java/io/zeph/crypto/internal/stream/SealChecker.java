package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hmac;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import java.nio.ByteBuffer;

/**
 * Verifies one stream's seals. It keeps the right seal of the last border that it was asked about,
 * since a window starts where the one before has ended. Not thread-safe.
 */
final class SealChecker {
  private final Hmac key;

  // That border and its seal, as plain numbers that leave the garbage collector no work.
  private long chain;
  private long tick = -1;
  private long prefix;
  private int counter;
  private long live;
  private long sealStart;
  private long sealEnd;

  SealChecker(Hmac key) {
    this.key = key;
  }

  boolean verify(long claimedChain, Node border, long claimedLive, Bytes seal) {
    if (border.inner() || seal.length() != StreamAuth.TAG_LENGTH) {
      return false;
    }
    Nonce nonce = border.nonce();
    if (claimedChain != chain
        || border.tick() != tick
        || nonce.prefix() != prefix
        || nonce.counter() != counter
        || claimedLive != live) {
      ByteBuffer right = ByteBuffer.wrap(StreamAuth.tag(key, claimedChain, border, claimedLive));
      sealStart = right.getLong();
      sealEnd = right.getLong();
      chain = claimedChain;
      tick = border.tick();
      prefix = nonce.prefix();
      counter = nonce.counter();
      live = claimedLive;
    }
    // Without a branch, so in constant time.
    return ((seal.longAt(0) ^ sealStart) | (seal.longAt(Long.BYTES) ^ sealEnd)) == 0;
  }
}
