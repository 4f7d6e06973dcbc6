package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Engine;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Backend;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * One column's homomorphic MAC: {@code S(head) - S(tail) + Σ z_i c_i} mod 2^127 - 1. Along a chain
 * the pads S cancel, so the sum of the MACs is the MAC of the ciphertexts' sum as integers. Not
 * thread-safe.
 */
public final class ColumnMac {
  private final Backend.Blocks aes = Engine.current().backend().blocks();
  private final BigInteger[] multipliers;

  public ColumnMac(Secret multiplierKey, int width) {
    long[] words = new long[MacField.WORDS * width];
    aes.addKeystream(multiplierKey.expose(), new byte[Nonce.LENGTH], 1, words, 0, words.length);
    multipliers = new BigInteger[width];
    Arrays.setAll(multipliers, i -> MacField.number(words[2 * i], words[2 * i + 1]));
  }

  BigInteger pad(byte[] key, Nonce nonce) {
    long[] words = new long[MacField.WORDS];
    aes.addKeystream(key, nonce.toArray(), 1, words, 0, words.length);
    return MacField.number(words[0], words[1]);
  }

  /** {@code Σ z_i c_i}, for the column's elements at an offset. No high words stand for zeros. */
  BigInteger weigh(long[] low, long[] high, int offset) {
    BigInteger sum = BigInteger.ZERO;
    for (int i = 0; i < multipliers.length; i++) {
      BigInteger element =
          MacField.number(low[offset + i], high.length == 0 ? 0 : high[offset + i]);
      sum = sum.add(multipliers[i].multiply(element));
    }
    return sum;
  }

  /** An element plus the modulus has the same MAC, and other low bits. */
  boolean isBelowModulus(long[] low, long[] high, int offset) {
    for (int i = offset; i < offset + multipliers.length; i++) {
      if (MacField.number(low[i], high[i]).compareTo(MacField.MODULUS) >= 0) {
        return false;
      }
    }
    return true;
  }
}
