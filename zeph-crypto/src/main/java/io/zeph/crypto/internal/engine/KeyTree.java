package io.zeph.crypto.internal.engine;

import java.util.Arrays;

/**
 * A binary tree of keys in which each node derives its two children (a GGM tree), or a subtree of
 * one. It remembers the path to its last leaf. Not thread-safe.
 */
public final class KeyTree {
  private final Backend.Blocks aes;
  private final int height;
  // The key at height h starts at byte 16 h, so the root comes last.
  private final byte[] path;
  private long leaf = -1;

  /** Only the low {@code height} bits of a leaf's number count. */
  public KeyTree(Backend.Blocks aes, byte[] root, int height) {
    this.aes = aes;
    this.height = height;
    this.path = new byte[(height + 1) * Aes.BLOCK];
    System.arraycopy(root, 0, path, height * Aes.BLOCK, Aes.BLOCK);
  }

  public byte[] key(long leaf, KeyPurpose purpose) {
    return aes.derive(ancestor(leaf, 0), purpose.block());
  }

  /** The node that stands {@code levels} above a leaf. */
  public byte[] ancestor(long target, int levels) {
    int stale = Math.min(height, Long.SIZE - Long.numberOfLeadingZeros(leaf ^ target));
    if (stale > 0) {
      aes.descend(path, stale, target);
    }
    leaf = target;
    return onPath(levels);
  }

  public void erase() {
    Arrays.fill(path, (byte) 0);
  }

  private byte[] onPath(int h) {
    return Arrays.copyOfRange(path, h * Aes.BLOCK, (h + 1) * Aes.BLOCK);
  }
}
