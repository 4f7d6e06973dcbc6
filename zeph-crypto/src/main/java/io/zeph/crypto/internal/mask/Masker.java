package io.zeph.crypto.internal.mask;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One party's masks among a list of parties. They cancel when all present controllers add theirs
 * with the same arguments. Not thread-safe.
 */
public final class Masker implements AutoCloseable {
  private static final int SET_HASH_LENGTH = 32;

  private final Backend.Masks masks;
  private final int controllers;
  private final int self;
  private final Map<Integer, PublicKeys> weakPeers;
  private final AtomicInteger users = new AtomicInteger(1);

  Masker(Backend.Masks masks, int controllers, int self, Map<Integer, PublicKeys> weakPeers) {
    this.masks = masks;
    this.controllers = controllers;
    this.self = self;
    this.weakPeers = weakPeers;
  }

  /**
   * Adds one window's masks. If it throws, the accumulator is unchanged and must not be sent.
   *
   * @param round selects the epoch and its graph; rounds may come in any order
   * @param bits from {@link GraphSize#bits}
   * @param presentBitmap as {@link java.util.BitSet#toLongArray}, over the plan's controllers; it
   *     must include this one
   * @throws WeakKeyException if a present peer has a key of low order
   */
  public void addMasks(
      long round,
      long windowStartMillis,
      int bits,
      Bytes setHash32,
      long[] presentBitmap,
      long[] accumulator) {
    if (round < 0) {
      throw new IllegalArgumentException("round " + round + " is negative");
    }
    if (bits < 0 || bits > GraphSize.MAX_BITS) {
      throw new IllegalArgumentException("graphs have 0 to 16 bits, not " + bits);
    }
    if (setHash32.length() != SET_HASH_LENGTH) {
      throw new IllegalArgumentException("a set's hash has 32 bytes, not " + setHash32.length());
    }
    checkMembers(presentBitmap);
    masks.add(round, windowStartMillis, bits, setHash32.toArray(), presentBitmap, accumulator);
  }

  /**
   * Adds a user, who must close it too. False if the keys are erased already. Any thread may call
   * it.
   */
  public boolean retain() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  /** Erases the keys, unless another user is left. */
  @Override
  public void close() {
    if (users.updateAndGet(count -> Math.max(0, count - 1)) == 0) {
      masks.close();
    }
  }

  private void checkMembers(long[] present) {
    if (!isSet(present, self)) {
      throw new IllegalArgumentException("this controller is not in the set");
    }
    int last = present.length - 1;
    while (present[last] == 0) {
      last--;
    }
    if ((last + 1L) * Long.SIZE - Long.numberOfLeadingZeros(present[last]) > controllers) {
      throw new IllegalArgumentException("the set names a controller that the plan does not have");
    }
    for (Map.Entry<Integer, PublicKeys> weak : weakPeers.entrySet()) {
      if (isSet(present, weak.getKey())) {
        throw new WeakKeyException(weak.getValue());
      }
    }
  }

  private static boolean isSet(long[] bitmap, int index) {
    int word = index / Long.SIZE;
    return word < bitmap.length && (bitmap[word] & (1L << index)) != 0;
  }
}
