package io.zeph.crypto.internal.engine;

/** The Rust library, with one JNI call per operation. */
public final class NativeBackend implements Backend {
  private NativeBackend() {}

  /** Loads the library, or throws an {@link IllegalStateException} that says why it cannot. */
  public static NativeBackend load() {
    NativeLoader.load();
    return new NativeBackend();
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
