package io.zeph.query.internal.result;

import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Sensitivity;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Bounds on the noise in a query's totals. They are cached, since each window needs the same ones.
 */
final class NoiseMargins {
  interface OfWindow {
    /** The margin of the total of some words of one series, in encoded units. */
    BigInteger margin(int fromWord, int toWord, double miss);
  }

  private record Question(Map<Double, Double> shapeByScale, double miss) {}

  /** The shape follows the number of contributors, so there is no end to the questions. */
  private static final int MAX_KEPT = 4096;

  private final OutputMap map;
  private final Map<Long, List<Sensitivity.NoiseScale>> scalesByLength = new ConcurrentHashMap<>();
  private final Map<Question, BigInteger> answers = new ConcurrentHashMap<>();

  NoiseMargins(OutputMap map) {
    this.map = map;
  }

  /** How many discrete Laplace draws some shares of noise make up. Those of a sum add up. */
  static double shape(int shares, int honest) {
    return Math.max(1, (double) shares / Math.max(1, honest));
  }

  OfWindow of(long windowMillis, double shape) {
    return (from, to, miss) ->
        answer(new Question(Map.of(scaleOf(from, windowMillis), shape * (to - from)), miss));
  }

  /**
   * The margin of some words of one series, added up over windows whose noise is independent.
   *
   * @param drawsByLength by the windows' length, the millionths of a draw in each word
   */
  BigInteger ofSum(Map<Long, Long> drawsByLength, int firstWord, int words, double miss) {
    Map<Double, Double> shapeByScale = new TreeMap<>();
    drawsByLength.forEach(
        (length, draws) ->
            shapeByScale.merge(
                scaleOf(firstWord, length), draws / ShownTotals.MILLION * words, Double::sum));
    return answer(new Question(shapeByScale, miss));
  }

  private double scaleOf(int word, long windowMillis) {
    return scalesByLength
        .computeIfAbsent(windowMillis, length -> Sensitivity.noiseScales(map, length))
        .get(word)
        .approximately();
  }

  private BigInteger answer(Question question) {
    if (answers.size() > MAX_KEPT) {
      answers.clear();
    }
    return answers.computeIfAbsent(
        question, asked -> new NoiseLaw(asked.shapeByScale()).margin(asked.miss()));
  }
}
