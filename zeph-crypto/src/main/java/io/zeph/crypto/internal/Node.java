package io.zeph.crypto.internal;

/**
 * A point on a stream's chain: the border at which {@code tick} starts or, if {@code inner}, a cut
 * inside that tick.
 */
public record Node(long tick, boolean inner, Nonce nonce) {
  /** Tick numbers are leaves of a key tree of this depth. */
  public static final int TICK_BITS = 48;

  public Node {
    if (tick >>> TICK_BITS != 0) {
      throw new IllegalArgumentException("tick " + tick + " is outside the key tree");
    }
  }

  /** Only a chain's first node has the counter 0. */
  public boolean startsChain() {
    return nonce.counter() == 0;
  }

  /** Orders nodes in time. The inner nodes of one tick share a position. */
  public long position() {
    return 2 * tick + (inner ? 1 : 0);
  }
}
