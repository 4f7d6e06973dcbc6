package io.zeph.shared.internal.schema;

import java.math.BigInteger;
import java.util.List;

/** What one element of a column adds up, for a reading whose operands are x and y. */
public enum Term {
  COUNT,
  X,
  Y,
  XX,
  YY,
  XY;

  /** The least and the greatest amount that one reading adds. */
  public record Range(BigInteger low, BigInteger high) {
    public BigInteger magnitude() {
      return low.abs().max(high.abs());
    }
  }

  public long of(long x, long y) {
    return switch (this) {
      case COUNT -> 1;
      case X -> x;
      case Y -> y;
      case XX -> x * x;
      case YY -> y * y;
      case XY -> x * y;
    };
  }

  /** The range of this term over the operands' bounds. It includes zero, for a missing value. */
  public Range range(List<Attribute> operands) {
    return switch (this) {
      case COUNT -> span(List.of(BigInteger.ONE));
      case X -> span(bounds(operands.get(0)));
      case Y -> span(bounds(operands.get(1)));
      case XX -> span(bounds(operands.get(0)).stream().map(b -> b.pow(2)).toList());
      case YY -> span(bounds(operands.get(1)).stream().map(b -> b.pow(2)).toList());
      case XY ->
          span(
              bounds(operands.get(0)).stream()
                  .flatMap(x -> bounds(operands.get(1)).stream().map(x::multiply))
                  .toList());
    };
  }

  private static List<BigInteger> bounds(Attribute attribute) {
    return List.of(BigInteger.valueOf(attribute.min()), BigInteger.valueOf(attribute.max()));
  }

  private static Range span(List<BigInteger> extremes) {
    return new Range(
        extremes.stream().reduce(BigInteger.ZERO, BigInteger::min),
        extremes.stream().reduce(BigInteger.ZERO, BigInteger::max));
  }
}
