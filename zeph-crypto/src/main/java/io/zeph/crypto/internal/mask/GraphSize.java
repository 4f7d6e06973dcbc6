package io.zeph.crypto.internal.mask;

import java.util.Arrays;

/**
 * How few of its peers a controller may share masks with, so that the honest controllers still form
 * one connected graph. Every JVM computes the same answer.
 */
public final class GraphSize {
  public static final int MAX_BITS = 16;

  // A share of δ too small to change a sum of doubles near δ.
  private static final double LOG_NEGLIGIBLE = -50;

  private GraphSize() {}

  /**
   * The largest b for which an epoch's graphs, with edge probability {@code 2^-b}, all connect
   * {@code g} honest controllers except with probability {@code 10^-deltaExponent}. 0 means that
   * only the full clique will do.
   */
  public static int bits(int g, int deltaExponent) {
    if (deltaExponent < 1) {
      throw new IllegalArgumentException("δ must be 10^-1 or less, not 10^" + -deltaExponent);
    }
    if (g < 2) {
      return 0;
    }
    for (int bits = MAX_BITS; bits > 0; bits--) {
      if (staysConnected(g, bits, deltaExponent)) {
        return bits;
      }
    }
    return 0;
  }

  /** The fewest controllers that together hold {@code honestOwners} owners. */
  public static int fewestControllers(int[] ownersPerController, int honestOwners) {
    int[] ascending = ownersPerController.clone();
    Arrays.sort(ascending);
    int taken = 0;
    for (long held = 0; held < honestOwners; held += ascending[ascending.length - ++taken]) {
      if (taken == ascending.length) {
        throw new IllegalArgumentException(
            "the controllers hold " + held + " owners, fewer than " + honestOwners);
      }
    }
    return taken;
  }

  /** Sums the union bound over all cuts, in units of δ per graph. */
  private static boolean staysConnected(int g, int bits, int deltaExponent) {
    double logUnit = -StrictMath.log((128 / bits) << bits) - deltaExponent * StrictMath.log(10);
    double logNoEdge = StrictMath.log1p(-1.0 / (1 << bits));
    int half = g / 2;
    double logBinomial = 0;
    double sum = 0;
    for (int j = 1; j <= half && sum <= 1; j++) {
      // Term i is at most exp(i rate(i)), and rate is convex, so its ends bound the whole tail.
      double worst = Math.max(rate(g, j, logNoEdge), rate(g, half, logNoEdge));
      if (worst < -1 && j * worst - logUnit < LOG_NEGLIGIBLE) {
        break;
      }
      logBinomial += StrictMath.log((g - j + 1.0) / j);
      sum += StrictMath.exp(logBinomial + (double) j * (g - j) * logNoEdge - logUnit);
    }
    return sum <= 1;
  }

  private static double rate(int g, int j, double logNoEdge) {
    return 1 + StrictMath.log((double) g / j) + (g - j) * logNoEdge;
  }
}
