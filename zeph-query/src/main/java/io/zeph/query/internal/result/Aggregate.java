package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Type;

/**
 * A function over many rows of another query. It is only ever an input.
 *
 * @param order for MAX_BY and MIN_BY, what picks the row; otherwise the argument again
 */
public record Aggregate(String name, Function function, Computed argument, Computed order)
    implements OutputField {
  public enum Function {
    SUM,
    COUNT,
    AVG,
    MIN,
    MAX,
    MIN_BY,
    MAX_BY,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP
  }

  public Type type() {
    return switch (function) {
      case COUNT -> Type.INTEGER;
      case SUM, MIN, MAX, MIN_BY, MAX_BY -> argument.formula().type();
      case AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> Type.DOUBLE;
    };
  }

  public Accumulator begin() {
    return new Accumulator(this);
  }
}
