package io.zeph.server.internal.storage.index;

/**
 * The shape of the index. Block i of level L has the ticks {@code [i·64^L, (i+1)·64^L)}, and a
 * record belongs to the last tick that it covers.
 */
final class Levels {
  static final int TOP = 7;

  private static final int BITS = 6;

  private Levels() {}

  static long block(int level, long tick) {
    return tick >> (BITS * level);
  }

  static long start(int level, long block) {
    return block << (BITS * level);
  }
}
