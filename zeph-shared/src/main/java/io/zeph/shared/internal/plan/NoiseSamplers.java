package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.noise.Noise;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The noise of each row of an output. */
public final class NoiseSamplers {
  private NoiseSamplers() {}

  /** A column's id covers its bounds, so the scales are the same in every version of a schema. */
  public static List<Noise.Sampler> of(
      OutputMap map, Window window, int honest, SecureRandom random) {
    return of(Sensitivity.noiseScales(map, window.length()), honest, random);
  }

  /**
   * A whole draw at each scale. Throws {@link IllegalArgumentException} for an impossible scale.
   */
  public static long[] draw(List<Sensitivity.NoiseScale> scales, SecureRandom random) {
    return of(scales, 1, random).stream().mapToLong(Noise.Sampler::next).toArray();
  }

  private static List<Noise.Sampler> of(
      List<Sensitivity.NoiseScale> scales, int honest, SecureRandom random) {
    Map<Sensitivity.NoiseScale, Noise.Sampler> byScale = new HashMap<>();
    return scales.stream()
        .map(
            scale ->
                byScale.computeIfAbsent(
                    scale,
                    unused ->
                        Noise.sampler(scale.epsilonMicros(), scale.denominator(), honest, random)))
        .toList();
  }
}
