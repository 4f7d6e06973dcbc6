package io.zeph.query.internal.result;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;

/**
 * The difference of two negative binomials with {@code q = exp(-1/scale)}. Shape 1 is the discrete
 * Laplace law, and only large shapes are close to normal.
 *
 * <p>Its characteristic function is {@code (1 + sin²(θ/2) / sinh²(1/(2 scale)))^-shape}. Sampled at
 * N points, that gives the exact law of the noise modulo N, which for N far above the deviation is
 * the law itself.
 */
final class NoiseLaw {
  private static final int DEVIATIONS_PER_PERIOD = 64;

  /** For shapes from 1, the further terms add up to about 1e-8. */
  private static final int MAX_TERMS = 4096;

  private static final double RELATIVE_PRECISION = 1e-6;

  private final double period;
  private final double[] weights;

  /** The sum of independent noises, whose characteristic functions multiply. */
  NoiseLaw(Map<Double, Double> shapeByScale) {
    double[] shapes = shapeByScale.values().stream().mapToDouble(shape -> shape).toArray();
    double[] sinhs =
        shapeByScale.keySet().stream().mapToDouble(scale -> Math.sinh(0.5 / scale)).toArray();
    double deviation = 0;
    for (int i = 0; i < shapes.length; i++) {
      deviation = Math.hypot(deviation, Math.sqrt(shapes[i] / 2) / sinhs[i]);
    }
    double half = Math.ceil(DEVIATIONS_PER_PERIOD * (deviation + 1) / 2);
    period = 2 * half + 1;
    weights = new double[(int) Math.min(MAX_TERMS, half)];
    for (int k = 1; k <= weights.length; k++) {
      double sin = Math.sin(Math.PI * k / period);
      double exponent = 0;
      for (int i = 0; i < shapes.length; i++) {
        exponent -= shapes[i] * Math.log1p(Math.pow(sin / sinhs[i], 2));
      }
      weights[k - 1] = 2 * Math.exp(exponent) / sin;
    }
  }

  /** The least whole t, rounded up by a millionth at most, with {@code P(|noise| > t) <= miss}. */
  BigInteger margin(double miss) {
    double tooSmall = -1;
    double enough = Math.floor(period / 2);
    while (enough - tooSmall > Math.max(1, enough * RELATIVE_PRECISION)) {
      double middle = Math.floor((tooSmall + enough) / 2);
      if (within(middle) >= 1 - miss) {
        enough = middle;
      } else {
        tooSmall = middle;
      }
    }
    return BigDecimal.valueOf(enough).toBigInteger();
  }

  private double within(double margin) {
    double width = 2 * margin + 1;
    double sum = width;
    for (int k = 1; k <= weights.length; k++) {
      sum += weights[k - 1] * Math.sin(Math.PI * k * width / period);
    }
    return sum / period;
  }
}
