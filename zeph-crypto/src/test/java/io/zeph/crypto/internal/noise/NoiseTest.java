package io.zeph.crypto.internal.noise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Fixtures;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares samples with the discrete Laplace law by their largest distance in distribution. By the
 * Dvoretzky–Kiefer–Wolfowitz inequality, a correct sampler fails one comparison for at most one
 * seed in a billion. The same comparison is shown to reject half the noise.
 */
class NoiseTest {
  private static final int SAMPLES = 30_000;
  private static final double ERROR_RATE = 1e-9;
  private static final double TOLERANCE = Math.sqrt(Math.log(2 / ERROR_RATE) / (2 * SAMPLES));

  private final SecureRandom random = Fixtures.seeded(9);

  @ParameterizedTest
  @CsvSource({
    "1, 1, 1",
    "3, 2, 2",
    "1, 10, 7",
    "7, 20000, 20",
    "1, 144115188075855872, 1",
    "4611686018427387905, 9223372036854775807, 1",
    "9000000000000000001, 50000000000000000000, 3"
  })
  void share_sumOfHonestShares_isDiscreteLaplace(long numerator, BigInteger denominator, int h) {
    long[] sums = sums(Noise.sampler(numerator, denominator, h, random), h);
    assertThat(distance(sums, numerator / denominator.doubleValue())).isLessThan(TOLERANCE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 20_000})
  void comparison_halfTheScale_isRejected(int scale) {
    long[] sums = sums(Noise.sampler(2, BigInteger.valueOf(scale), 4, random), 4);
    assertThat(distance(sums, 1.0 / scale)).isGreaterThan(2 * TOLERANCE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 20_000})
  void comparison_halfTheShares_isRejected(int scale) {
    long[] sums = sums(Noise.sampler(1, BigInteger.valueOf(scale), 4, random), 2);
    assertThat(distance(sums, 1.0 / scale)).isGreaterThan(2 * TOLERANCE);
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "10, 7, 7", "10, 7, 3", "1, 5, 1", "20000, 200000, 50001"})
  void next_twoPartiesThatHoldTheHonestOwners_addUpToDiscreteLaplace(int scale, int h, int first) {
    Noise.Sampler sampler = Noise.sampler(1, BigInteger.valueOf(scale), h, random);
    long[] sums = new long[SAMPLES];
    Arrays.setAll(sums, i -> sampler.next(first) + sampler.next(h - first));
    assertThat(distance(sums, 1.0 / scale)).isLessThan(TOLERANCE);
  }

  @ParameterizedTest
  @CsvSource({"5, 2", "5, 13", "3, 12", "1, 4"})
  void next_severalShares_hasTheLawOfTheirSumAndNotOfHalfAsMany(int h, int shares) {
    Noise.Sampler sampler = Noise.sampler(1, BigInteger.TEN, h, random);
    long[] atOnce = new long[SAMPLES];
    Arrays.setAll(atOnce, i -> sampler.next(shares));
    assertThat(distance(atOnce, sums(sampler, shares))).isLessThan(2 * TOLERANCE);
    assertThat(distance(atOnce, sums(sampler, shares / 2))).isGreaterThan(2 * TOLERANCE);
  }

  @Test
  void next_noSharesOrFewer_isZeroOrThrows() {
    Noise.Sampler sampler = Noise.sampler(1, BigInteger.valueOf(1_000_000), 1, random);
    assertThat(sampler.next(0)).isZero();
    assertThatThrownBy(() -> sampler.next(-1)).hasMessageContaining("shares");
  }

  @Test
  void share_moreOwnersThanHonest_hasTheStatedVariance() {
    long[] sums = sums(Noise.sampler(1, BigInteger.TEN, 5, random), 10);
    double q = Math.exp(-0.1);
    double expected = 10.0 / 5 * 2 * q / ((1 - q) * (1 - q));
    double variance = Arrays.stream(sums).mapToDouble(x -> (double) x * x).sum() / SAMPLES;
    // The estimate's relative deviation is 1.1%, so a false alarm needs over six of them.
    assertThat(variance / expected).isBetween(0.93, 1.07);
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "10, 1, 5", "10, 3, 7", "20000, 4, 4", "20000, 5, 9"})
  void earlyShares_thinnedToTheHonestParties_addUpToDiscreteLaplace(int scale, int early, int h) {
    Noise.Sampler sampler = Noise.sampler(1, BigInteger.valueOf(scale), early, random);
    long[] sums = new long[SAMPLES];
    for (int party = 0; party < h; party++) {
      assertThat(new EarlyShares(Collections.nCopies(SAMPLES, sampler)).addTo(sums, h)).isTrue();
    }
    assertThat(distance(sums, 1.0 / scale)).isLessThan(TOLERANCE);
  }

  @Test
  void earlyShares_tooFewHonestOrUsedBefore_addNothing() {
    EarlyShares shares =
        new EarlyShares(Collections.nCopies(100, Noise.sampler(1, BigInteger.TEN, 3, random)));
    long[] untouched = new long[100];

    assertThat(shares.addTo(untouched, 2)).isFalse();
    assertThat(shares.addTo(new long[100], 3)).isTrue();
    assertThat(shares.addTo(untouched, 3)).isFalse();
    assertThat(untouched).containsOnly(0);
  }

  @Test
  void sampler_badParameters_throws() {
    assertThatThrownBy(() -> Noise.share(0, BigInteger.ONE, 1, random))
        .hasMessageContaining("positive");
    assertThatThrownBy(() -> Noise.share(1, BigInteger.ZERO, 1, random))
        .hasMessageContaining("positive");
    assertThatThrownBy(() -> Noise.share(1, BigInteger.ONE, 0, random))
        .hasMessageContaining("honest");
    assertThatThrownBy(() -> Noise.share(1, BigInteger.ONE.shiftLeft(59), 1, random))
        .hasMessageContaining("64 bits");
  }

  private static long[] sums(Noise.Sampler sampler, int shares) {
    long[] sums = new long[SAMPLES];
    for (int i = 0; i < SAMPLES * shares; i++) {
      sums[i / shares] += sampler.next();
    }
    return sums;
  }

  /** The largest gap between the sample's distribution function and the law's. */
  private static double distance(long[] sample, double rate) {
    long[] sorted = Arrays.stream(sample).sorted().toArray();
    double largest = 0;
    for (int i = 0; i < sorted.length; i++) {
      largest = Math.max(largest, (i + 1.0) / sorted.length - atMost(sorted[i], rate));
      largest = Math.max(largest, atMost(sorted[i] - 1, rate) - (double) i / sorted.length);
    }
    return largest;
  }

  /** The largest gap between two samples' distribution functions, from -200 to 200. */
  private static double distance(long[] one, long[] other) {
    return LongStream.rangeClosed(-200, 200)
            .mapToDouble(k -> Math.abs(countAtMost(k, one) - countAtMost(k, other)))
            .max()
            .orElseThrow()
        / SAMPLES;
  }

  private static long countAtMost(long k, long[] sample) {
    return Arrays.stream(sample).filter(x -> x <= k).count();
  }

  private static double atMost(long k, double rate) {
    return k < 0 ? Math.exp(rate * (double) k) / (1 + Math.exp(-rate)) : 1 - atMost(-k - 1, rate);
  }
}
