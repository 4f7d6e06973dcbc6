package io.zeph.crypto.internal.noise;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.function.LongConsumer;

/**
 * Shares of discrete Laplace noise, sampled exactly and without floating point.
 *
 * <p>A share is {@code U - V}, both negative binomial with shape {@code 1 / honest} and {@code q =
 * exp(-numerator / denominator)}, where that fraction is ε over the sensitivity. Any {@code honest}
 * shares add up to one discrete Laplace draw. The time taken depends on the value drawn.
 */
public final class Noise {
  // Above this scale a draw could plausibly pass 2^63.
  private static final int MAX_SCALE_BITS = 58;

  private Noise() {}

  /** One share. For many, a {@link #sampler} is faster. */
  public static long share(
      long epsilonNumerator, BigInteger epsilonDenominator, int honest, SecureRandom random) {
    return sampler(epsilonNumerator, epsilonDenominator, honest, random).next();
  }

  public static Sampler sampler(
      long epsilonNumerator, BigInteger epsilonDenominator, int honest, SecureRandom random) {
    if (epsilonNumerator < 1 || epsilonDenominator.signum() < 1) {
      throw new IllegalArgumentException("ε over the sensitivity must be a positive fraction");
    }
    if (honest < 1) {
      throw new IllegalArgumentException("noise needs at least one honest party, not " + honest);
    }
    BigInteger numerator = BigInteger.valueOf(epsilonNumerator);
    if (epsilonDenominator.compareTo(numerator.shiftLeft(MAX_SCALE_BITS)) > 0) {
      throw new IllegalArgumentException(
          "noise of a scale above 2^58 does not fit in 64 bits: raise ε or narrow the bounds");
    }
    RandomBits bits = new RandomBits(random);
    return new Sampler(new Geometric(numerator, epsilonDenominator, bits), honest, bits);
  }

  /** A source of independent shares of one law. Not thread-safe. */
  public static final class Sampler {
    private final Geometric geometric;
    private final int honest;
    private final RandomBits random;

    private Sampler(Geometric geometric, int honest, RandomBits random) {
      this.geometric = geometric;
      this.honest = honest;
      this.random = random;
    }

    public long next() {
      long[] share = {0};
      drawPieces(piece -> share[0] += piece);
      return share[0];
    }

    /**
     * The sum of so many independent shares, in time that grows only with {@code shares / honest}.
     */
    public long next(int shares) {
      if (shares < 0) {
        throw new IllegalArgumentException("a number of shares cannot be " + shares);
      }
      long gained = sumOfShapes(shares);
      long lost = sumOfShapes(shares);
      return gained - lost;
    }

    /** A negative binomial of shape {@code shares / honest}. Shapes add, and a geometric's is 1. */
    private long sumOfShapes(int shares) {
      long[] sum = {0};
      for (int whole = shares / honest; whole > 0; whole--) {
        sum[0] += geometric.next();
      }
      if (shares % honest > 0) {
        negativeBinomial(shares % honest, 1, piece -> sum[0] += piece);
      }
      return sum[0];
    }

    int honest() {
      return honest;
    }

    /** Passes on the signed pieces that add up to one share. */
    void drawPieces(LongConsumer pieces) {
      negativeBinomial(1, 1, pieces);
      negativeBinomial(1, -1, pieces);
    }

    /** Whether a piece stays in the share when there turn out to be more honest parties. */
    boolean keepsAmong(int moreHonest) {
      return random.below(moreHonest) < honest;
    }

    /** Cuts a geometric draw as a random permutation's cycles do, and keeps {@code shares} in h. */
    private void negativeBinomial(int shares, int sign, LongConsumer kept) {
      long rest = geometric.next();
      while (rest > 0) {
        long piece = 1 + random.below(rest);
        rest -= piece;
        if (random.below(honest) < shares) {
          kept.accept(sign * piece);
        }
      }
    }
  }
}
