package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Backend;
import java.util.Arrays;

/** The secret 128-bit factors {@code z_i} of a homomorphic MAC, one for each element. */
final class Multipliers {
  private static final int HALF = Integer.SIZE;

  // Each one's low word, and then its high one.
  private final long[] words;

  Multipliers(Backend.Blocks aes, byte[] key, int count) {
    words = new long[MacField.WORDS * count];
    aes.addKeystream(key, new byte[Nonce.LENGTH], 1, words, 0, words.length);
  }

  int count() {
    return words.length / MacField.WORDS;
  }

  /** Adds {@code 2^exponent · Σ z_i c_i} to a MAC, for the unsigned elements at an offset. */
  void addWeighted(long[] elements, int offset, int exponent, long[] mac) {
    for (int word = 0; word < MacField.WORDS; word++) {
      // The sum of the upper halves gives back the carries, so the loop needs no branch.
      long lows = 0;
      long lowTops = 0;
      long highs = 0;
      long highTops = 0;
      for (int i = 0, count = count(); i < count; i++) {
        long z = words[MacField.WORDS * i + word];
        long c = elements[offset + i];
        long low = z * c;
        long high = Math.multiplyHigh(z, c) + ((z >> 63) & c) + ((c >> 63) & z);
        lows += low;
        lowTops += low >>> HALF;
        highs += high;
        highTops += high >>> HALF;
      }
      int at = exponent + word * Long.SIZE;
      MacField.addShifted(lows - (lowTops << HALF), at, mac);
      MacField.addShifted(lowTops, at + HALF, mac);
      MacField.addShifted(highs - (highTops << HALF), at + 2 * HALF, mac);
      MacField.addShifted(highTops, at + 3 * HALF, mac);
    }
  }

  void erase() {
    Arrays.fill(words, 0);
  }
}
