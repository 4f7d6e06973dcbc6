package io.zeph.query.internal.result;

import java.math.BigInteger;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Gaussian elimination on sparse equations, each a map from an unknown's rank to its factor. It
 * works modulo a prime far above the factors that sums of cells can reach.
 */
final class Equations {
  private static final long PRIME = Integer.MAX_VALUE;

  private Equations() {}

  /**
   * The reduced row echelon form: each equation begins with an unknown that no other has, and has
   * none of a lower rank.
   */
  static Collection<NavigableMap<Integer, Long>> reduce(List<NavigableMap<Integer, Long>> given) {
    NavigableMap<Integer, NavigableMap<Integer, Long>> byFirst = new TreeMap<>();
    // Short ones first, so that the few long ones are not copied into them.
    for (var each : given.stream().sorted(Comparator.comparing(Map::size)).toList()) {
      NavigableMap<Integer, Long> equation = new TreeMap<>(each);
      eliminate(equation, byFirst, Integer.MIN_VALUE);
      if (!equation.isEmpty()) {
        long inverse =
            BigInteger.valueOf(equation.firstEntry().getValue())
                .modInverse(BigInteger.valueOf(PRIME))
                .longValue();
        equation.replaceAll((rank, factor) -> Math.floorMod(factor * inverse, PRIME));
        byFirst.put(equation.firstKey(), equation);
      }
    }
    byFirst.descendingMap().forEach((first, equation) -> eliminate(equation, byFirst, first));
    return byFirst.values();
  }

  private static void eliminate(
      NavigableMap<Integer, Long> equation,
      Map<Integer, NavigableMap<Integer, Long>> byFirst,
      int after) {
    for (Integer rank = equation.higherKey(after); rank != null; rank = equation.higherKey(rank)) {
      NavigableMap<Integer, Long> other = byFirst.get(rank);
      if (other != null) {
        long times = Objects.requireNonNull(equation.get(rank));
        other.forEach(
            (at, factor) -> {
              long left = Math.floorMod(equation.getOrDefault(at, 0L) - times * factor, PRIME);
              if (left == 0) {
                equation.remove(at);
              } else {
                equation.put(at, left);
              }
            });
      }
    }
  }
}
