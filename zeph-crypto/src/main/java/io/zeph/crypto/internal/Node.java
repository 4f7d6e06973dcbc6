package io.zeph.crypto.internal;

/**
 * A point where one record of a stream ends and the next begins: a {@link Position}, and a nonce
 * that makes the keys of this point differ from those of any other at that position.
 */
public record Node(long tick, boolean inner, Nonce nonce) implements Position {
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
}
