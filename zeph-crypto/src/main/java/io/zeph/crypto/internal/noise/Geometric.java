package io.zeph.crypto.internal.noise;

import java.math.BigInteger;
import java.util.function.BooleanSupplier;

/**
 * Draws k with probability proportional to {@code exp(-k s / t)}, exactly. See Canonne, Kamath and
 * Steinke, "The Discrete Gaussian for Differential Privacy" (2020), algorithms 1 and 2.
 */
final class Geometric {
  private final BigInteger s;
  private final BigInteger t;
  private final RandomBits random;

  Geometric(BigInteger s, BigInteger t, RandomBits random) {
    BigInteger common = s.gcd(t);
    this.s = s.divide(common);
    this.t = t.divide(common);
    this.random = random;
  }

  long next() {
    return t.bitLength() < Long.SIZE ? nextSmall(t.longValue()) : nextLarge();
  }

  private long nextSmall(long smallT) {
    while (true) {
      long remainder = random.below(smallT);
      if (expOfMinus(() -> random.below(smallT) < remainder)) {
        long quotient = quotient();
        boolean fits = (smallT | quotient) >>> 31 == 0 || quotient < Long.MAX_VALUE / smallT;
        return fits
            ? (remainder + smallT * quotient) / s.longValue()
            : combine(BigInteger.valueOf(remainder), quotient);
      }
    }
  }

  private long nextLarge() {
    while (true) {
      BigInteger remainder = random.below(t);
      if (expOfMinus(() -> random.below(t).compareTo(remainder) < 0)) {
        return combine(remainder, quotient());
      }
    }
  }

  private long combine(BigInteger remainder, long quotient) {
    return t.multiply(BigInteger.valueOf(quotient)).add(remainder).divide(s).longValueExact();
  }

  /** Geometric with ratio {@code 1 / e}. */
  private long quotient() {
    long successes = 0;
    while (expOfMinus(() -> true)) {
      successes++;
    }
    return successes;
  }

  /** Turns a coin that shows true with probability γ into one with probability exp(-γ). */
  private boolean expOfMinus(BooleanSupplier coin) {
    long k = 1;
    while (random.oneIn(k) && coin.getAsBoolean()) {
      k++;
    }
    return k % 2 == 1;
  }
}
