package io.zeph.crypto.internal.engine;

import java.util.Arrays;

/** AES under changing keys in the Rust library, whose key schedule is many times quicker. */
final class NativeBlocks implements Backend.Blocks {
  @Override
  public byte[] derive(byte[] key, byte[] blocks) {
    return cbcMac(key, blocks);
  }

  @Override
  public void descend(byte[] path, int height, long leaf) {
    // The library copies all that it is given, and most steps change only the lowest keys.
    byte[] lowest = Arrays.copyOf(path, Math.min(path.length, (height + 1) * Aes.BLOCK));
    fillPath(lowest, height, leaf);
    System.arraycopy(lowest, 0, path, 0, height * Aes.BLOCK);
    Arrays.fill(lowest, (byte) 0);
  }

  @Override
  public void addKeystream(
      byte[] key, byte[] nonce, long sign, long[] values, int offset, int count) {
    long[] words = new long[count];
    fillKeystream(key, nonce, words);
    for (int i = 0; i < count; i++) {
      values[offset + i] += sign * words[i];
    }
  }

  private static native byte[] cbcMac(byte[] key, byte[] blocks);

  private static native void fillPath(byte[] path, int height, long leaf);

  private static native void fillKeystream(byte[] key, byte[] nonce, long[] words);
}
