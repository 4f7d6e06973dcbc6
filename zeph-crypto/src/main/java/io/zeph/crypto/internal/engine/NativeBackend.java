package io.zeph.crypto.internal.engine;

import org.jspecify.annotations.Nullable;

/** The Rust library, with one JNI call per operation. */
public final class NativeBackend implements Backend {
  private static final Backend JAVA = new JavaBackend();

  private NativeBackend() {}

  /** Loads the library, or throws an {@link IllegalStateException} that says why it cannot. */
  public static NativeBackend load() {
    NativeLoader.load();
    return new NativeBackend();
  }

  /** Loads the library. Returns null, or why it cannot. */
  public static @Nullable String loadFailure() {
    try {
      NativeLoader.load();
      return null;
    } catch (IllegalStateException e) {
      return String.valueOf(e.getMessage());
    }
  }

  public String aesImplementation() {
    return NativeCalls.aesImplementation();
  }

  @Override
  public Pads pads(byte[] roots, int[] widths) {
    return new NativePads(NativeCalls.padsNew(roots, widths));
  }

  @Override
  public Masks masks(byte[] pairKeys, int self) {
    return new NativeMasks(NativeCalls.masksNew(pairKeys, self));
  }

  @Override
  public byte[] agree(byte[] privateKey, byte[] publicKeys) {
    return NativeCalls.agree(privateKey, publicKeys);
  }

  @Override
  public void addToken(
      byte[] trees, int height, long leaf, int[] widths, PadId open, PadId close, long[] values) {
    NativeCalls.addToken(
        trees,
        height,
        leaf,
        widths,
        open.leaf(),
        open.purpose().code(),
        open.nonce().prefix(),
        open.nonce().counter(),
        close.leaf(),
        close.purpose().code(),
        close.nonce().prefix(),
        close.nonce().counter(),
        values);
  }

  @Override
  public byte[] signingKey(byte[] privateKey) {
    return NativeCalls.signingKey(privateKey);
  }

  @Override
  public byte[] sign(byte[] privateKey, byte[] message) {
    return NativeCalls.sign(privateKey, message);
  }

  /**
   * Dalek leaves out the cofactor, and so refuses some signatures that Bouncy Castle accepts. No
   * honest signer makes one, but all parties must judge it alike, so Java has the last word.
   */
  @Override
  public boolean verify(byte[] publicKey, byte[] message, byte[] signature) {
    return signature.length == SIGNATURE_LENGTH
        && (NativeCalls.verifyCofactorless(publicKey, message, signature)
            || JAVA.verify(publicKey, message, signature));
  }

  @Override
  public byte[] agreementKey(byte[] privateKey) {
    return NativeCalls.agreementKey(privateKey);
  }

  @Override
  public Gmac gmac(byte[] key) {
    // A native key schedule takes nanoseconds, so nothing but the key is kept.
    byte[] copy = key.clone();
    return (nonce, data, length) ->
        NativeCalls.gmac(copy, nonce.prefix(), nonce.counter(), data, length);
  }

  @Override
  public Blocks blocks() {
    return new NativeBlocks();
  }

  private static final class NativePads extends NativeHandle implements Pads {
    NativePads(long address) {
      super(address, NativeCalls::padsFree);
    }

    @Override
    public synchronized void apply(PadId from, PadId to, boolean subtract, long[] values) {
      NativeCalls.padsApply(
          address(),
          from.leaf(),
          from.purpose().code(),
          from.nonce().prefix(),
          from.nonce().counter(),
          to.leaf(),
          to.purpose().code(),
          to.nonce().prefix(),
          to.nonce().counter(),
          subtract,
          values);
    }
  }

  private static final class NativeMasks extends NativeHandle implements Masks {
    NativeMasks(long address) {
      super(address, NativeCalls::masksFree);
    }

    @Override
    public synchronized void add(
        long round, long window, int bits, byte[] setHash, long[] present, long[] values) {
      NativeCalls.masksAdd(address(), round, window, bits, setHash, present, values);
    }
  }
}
