package io.zeph.server.internal.result;

import io.zeph.shared.internal.plan.Distortion;
import java.util.List;

/**
 * The opened output of one window.
 *
 * @param output the disclosure's rows and then its pseudonyms
 * @param noiseShares n, the shares of noise in each word
 * @param honest h, the shares that make up one discrete Laplace draw
 */
@SuppressWarnings("ArrayRecordComponent") // A vector in transit, never compared.
public record Release(
    long[] output, int contributors, int noiseShares, int honest, List<Distortion> distortions) {

  public Release {
    distortions = List.copyOf(distortions);
  }
}
