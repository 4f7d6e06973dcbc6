package io.zeph.controller.internal.round;

import io.zeph.crypto.internal.noise.Noise;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The noise of each row of an output map. */
public final class NoiseSamplers {
  private NoiseSamplers() {}

  /** A column's id covers its bounds, so the scales are the same in every version of a schema. */
  static List<Noise.Sampler> of(OutputMap map, Window window, int honest, SecureRandom random) {
    return of(Sensitivity.noiseScales(map, window.length()), honest, random);
  }

  public static List<Noise.Sampler> of(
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
