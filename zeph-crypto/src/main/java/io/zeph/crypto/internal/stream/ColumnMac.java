package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;

/**
 * One column's homomorphic MAC: {@code S(head) - S(tail) + Σ z_i c_i} mod 2^127 - 1. Along a chain
 * the pads S cancel, so the sum of the MACs is the MAC of the ciphertexts' sum as integers. Not
 * thread-safe.
 */
public final class ColumnMac {
  private final Backend.Blocks aes = Engine.current().backend().blocks();
  private final Multipliers multipliers;

  public ColumnMac(Secret multiplierKey, int width) {
    multipliers = new Multipliers(aes, multiplierKey.expose(), width);
  }

  long[] pad(byte[] key, Nonce nonce) {
    long[] words = new long[MacField.WORDS];
    aes.addKeystream(key, nonce.toArray(), 1, words, 0, words.length);
    long[] pad = {words[0], 0};
    MacField.addShifted(words[1], Long.SIZE, pad);
    return pad;
  }

  /** {@code Σ z_i c_i}, for the column's elements at an offset. No high words stand for zeros. */
  long[] weigh(long[] low, long[] high, int offset) {
    long[] sum = new long[MacField.WORDS];
    multipliers.addWeighted(low, offset, 0, sum);
    if (high.length > 0) {
      multipliers.addWeighted(high, offset, Long.SIZE, sum);
    }
    return sum;
  }

  /**
   * Adding the modulus to an element would change its value but not its MAC, so large ones fail.
   */
  boolean isBelowModulus(long[] low, long[] high, int offset) {
    for (int i = offset; i < offset + multipliers.count(); i++) {
      if (high[i] < 0 || (high[i] == Long.MAX_VALUE && low[i] == -1)) {
        return false;
      }
    }
    return true;
  }
}
