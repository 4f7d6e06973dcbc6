package io.zeph.query.internal.result;

import io.zeph.shared.internal.plan.Distortion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The decrypted totals of one window, with what is needed to interpret them.
 *
 * @param output the disclosure's rows and then its pseudonyms or the words for its cells
 * @param noiseShares n, the shares of noise in each word
 * @param honest h, the shares that make up one discrete Laplace draw
 * @param threshold null if no cell is suppressed
 */
@SuppressWarnings("ArrayRecordComponent") // A vector in transit, never compared.
public record Release(
    long[] output,
    int contributors,
    int noiseShares,
    int honest,
    List<Distortion> distortions,
    @Nullable CellThreshold threshold) {
  public Release {
    distortions = List.copyOf(distortions);
  }

  /** An output that is written whole. */
  public Release(
      long[] output, int contributors, int noiseShares, int honest, List<Distortion> distortions) {
    this(output, contributors, noiseShares, honest, distortions, null);
  }
}
