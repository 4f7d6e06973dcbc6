package io.zeph.query.internal.result;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** Textbook statistics of plain values, which share no code with the rows that they check. */
final class Plaintext {
  private Plaintext() {}

  static Object moment(String function, List<BigDecimal> values) {
    return switch (function) {
      case "SUM" -> values.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
      case "COUNT" -> (long) values.size();
      case "AVG" -> values.isEmpty() ? null : mean(values);
      case "VAR_POP" -> covariance(values, values, 0);
      case "VAR_SAMP" -> covariance(values, values, 1);
      case "STDDEV_POP" -> root(covariance(values, values, 0));
      case "STDDEV_SAMP" -> root(covariance(values, values, 1));
      default -> throw new IllegalArgumentException(function);
    };
  }

  static Object regression(String function, List<BigDecimal> y, List<BigDecimal> x) {
    Double xy = covariance(x, y, 0);
    boolean line = varies(x);
    return switch (function) {
      case "REGR_COUNT" -> (long) x.size();
      case "COVAR_POP" -> xy;
      case "COVAR_SAMP" -> covariance(x, y, 1);
      case "REGR_SLOPE" -> line ? xy / covariance(x, x, 0) : null;
      case "REGR_INTERCEPT" -> line ? mean(y) - mean(x) * xy / covariance(x, x, 0) : null;
      case "CORR" -> (line && varies(y)) ? correlation(x, y) : null;
      case "REGR_R2" -> line ? (Double) (varies(y) ? Math.pow(correlation(x, y), 2) : 1) : null;
      default -> throw new IllegalArgumentException(function);
    };
  }

  static int bucket(BigDecimal value, List<BigDecimal> edges) {
    long passed = edges.stream().filter(edge -> edge.compareTo(value) <= 0).count();
    return (int) Math.min(passed, edges.size() - 1) - 1;
  }

  /** The value at the nearest rank. */
  static BigDecimal percentile(List<BigDecimal> values, int percent) {
    int rank = Math.max(1, (values.size() * percent + 99) / 100);
    return values.stream().sorted().toList().get(rank - 1);
  }

  static <T> List<Long> counts(List<?> values, List<T> symbols) {
    return symbols.stream().map(symbol -> (long) Collections.frequency(values, symbol)).toList();
  }

  /** The symbols that occur, the commonest first, and in their own order on a tie. */
  static <T> List<T> commonest(List<?> values, List<T> symbols) {
    return symbols.stream()
        .filter(values::contains)
        .sorted(Comparator.comparing(symbol -> -Collections.frequency(values, symbol)))
        .toList();
  }

  private static boolean varies(List<BigDecimal> values) {
    return new TreeSet<>(values).size() > 1;
  }

  private static double mean(List<BigDecimal> values) {
    return values.stream().mapToDouble(BigDecimal::doubleValue).average().orElseThrow();
  }

  private static double correlation(List<BigDecimal> x, List<BigDecimal> y) {
    return covariance(x, y, 0) / Math.sqrt(covariance(x, x, 0) * covariance(y, y, 0));
  }

  private static Double covariance(List<BigDecimal> x, List<BigDecimal> y, int lostDegrees) {
    if (x.size() <= lostDegrees) {
      return null;
    }
    double meanX = mean(x);
    double meanY = mean(y);
    double sum = 0;
    for (int i = 0; i < x.size(); i++) {
      sum += (x.get(i).doubleValue() - meanX) * (y.get(i).doubleValue() - meanY);
    }
    return sum / (x.size() - lostDegrees);
  }

  private static Double root(Double square) {
    return square == null ? null : Math.sqrt(square);
  }
}
