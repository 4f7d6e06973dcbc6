package io.zeph.crypto.internal.engine;

/** The functions of the Rust library. Handles come from, and are used under, a NativeHandle. */
final class NativeCalls {
  private NativeCalls() {}

  static native String aesImplementation();

  static native long padsNew(byte[] roots, int[] widths);

  static native void padsApply(
      long handle,
      long fromLeaf,
      int fromPurpose,
      long fromPrefix,
      int fromCounter,
      long toLeaf,
      int toPurpose,
      long toPrefix,
      int toCounter,
      boolean subtract,
      long[] values);

  static native void padsFree(long handle);

  static native void addToken(
      byte[] trees,
      int height,
      long leaf,
      int[] widths,
      long openLeaf,
      int openPurpose,
      long openPrefix,
      int openCounter,
      long closeLeaf,
      int closePurpose,
      long closePrefix,
      int closeCounter,
      long[] values);

  static native long masksNew(byte[] pairKeys, int self);

  static native void masksAdd(
      long handle,
      long round,
      long window,
      int bits,
      byte[] setHash,
      long[] present,
      long[] values);

  static native void masksFree(long handle);

  static native byte[] signingKey(byte[] privateKey);

  static native byte[] sign(byte[] privateKey, byte[] message);

  static native boolean verifyCofactorless(byte[] publicKey, byte[] message, byte[] signature);

  static native byte[] agreementKey(byte[] privateKey);

  static native byte[] agree(byte[] privateKey, byte[] publicKeys);

  static native byte[] gmac(byte[] key, long prefix, int counter, byte[] data, int length);
}
