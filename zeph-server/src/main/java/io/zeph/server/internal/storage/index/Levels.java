package io.zeph.server.internal.storage.index;

import io.zeph.crypto.internal.Node;

/**
 * The shape of the index. Block i of level L has the ticks {@code [i·64^L, (i+1)·64^L)}, and a
 * record belongs to the last tick that it covers.
 */
final class Levels {
  static final int TOP = 7;

  private static final int BITS = 6;

  private Levels() {}

  static long tickOf(Node head) {
    return head.inner() ? head.tick() : head.tick() - 1;
  }

  static long block(int level, long tick) {
    return tick >> (BITS * level);
  }

  static long start(int level, long block) {
    return block << (BITS * level);
  }
}
