package io.zeph.query.internal.expression;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The arithmetic of two numbers. */
public enum Operation {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER;

  /** The result's type, whose scale may exceed {@link Decimals#MAX_DIGITS}. */
  public Type typeOf(Expression left, Expression right) {
    Type both = left.type().with(right.type()).orElseThrow();
    if (both.kind() == Type.Kind.DOUBLE) {
      return both;
    }
    if (this == DIVIDE) {
      return quotient(left.type(), right);
    }
    return this == MULTIPLY && both.kind() == Type.Kind.DECIMAL
        ? Type.decimal(left.type().scale() + right.type().scale())
        : both;
  }

  @Nullable BigDecimal apply(BigDecimal left, BigDecimal right) {
    return switch (this) {
      case ADD -> left.add(right);
      case SUBTRACT -> left.subtract(right);
      case MULTIPLY -> left.multiply(right);
      case DIVIDE -> right.signum() == 0 ? null : left.divide(right, Decimals.WORKING);
      case REMAINDER -> {
        BigDecimal divisor = Decimals.settle(right);
        yield divisor.signum() == 0 ? null : Decimals.settle(left).remainder(divisor);
      }
    };
  }

  /** Exact if the divisor is a number like 1000 or 0.25, by which every division ends. */
  private static Type quotient(Type dividend, Expression divisor) {
    if (divisor instanceof Expression.Constant constant
        && constant.value() instanceof BigDecimal number
        && number.signum() != 0) {
      BigDecimal inverse = BigDecimal.ONE.divide(number, Decimals.WORKING).stripTrailingZeros();
      int scale = dividend.scale() + Math.max(0, inverse.scale());
      if (scale <= Decimals.MAX_DIGITS && inverse.multiply(number).compareTo(BigDecimal.ONE) == 0) {
        return Type.decimal(scale);
      }
    }
    return Type.DOUBLE;
  }
}
