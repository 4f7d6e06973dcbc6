package io.zeph.crypto.internal.report;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;

/**
 * A sum of multiples of one {@link ProofStatement}'s variables, plus a constant. Arithmetic is
 * exact, and throws an {@link ArithmeticException} on overflow.
 *
 * @param factors each variable's factor, by its position in the statement
 */
public record Linear(SortedMap<Integer, Long> factors, long offset) {
  public Linear {
    SortedMap<Integer, Long> copy = new TreeMap<>();
    copy.putAll(factors);
    copy.values().removeIf(factor -> factor == 0);
    factors = Collections.unmodifiableSortedMap(copy);
  }

  public static Linear constant(long value) {
    return new Linear(new TreeMap<>(), value);
  }

  static Linear variable(int position) {
    return new Linear(new TreeMap<>(Map.of(position, 1L)), 0);
  }

  public Linear plus(Linear other) {
    return combine(other, Math::addExact);
  }

  public Linear minus(Linear other) {
    return combine(other, Math::subtractExact);
  }

  public Linear times(long factor) {
    SortedMap<Integer, Long> scaled = new TreeMap<>(factors);
    scaled.replaceAll((position, own) -> Math.multiplyExact((long) own, factor));
    return new Linear(scaled, Math.multiplyExact(offset, factor));
  }

  private Linear combine(Linear other, LongBinaryOperator operator) {
    SortedMap<Integer, Long> result = new TreeMap<>(factors);
    other.factors.forEach(
        (position, factor) ->
            result.put(position, operator.applyAsLong(factors.getOrDefault(position, 0L), factor)));
    return new Linear(result, operator.applyAsLong(offset, other.offset));
  }
}
