package io.zeph.query.internal.expression;

import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.text.Like;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tree whose types have been checked. Nulls behave as in SQL, and evaluating never throws. */
public sealed interface Expression {
  Type type();

  List<Expression> operands();

  /** Null, {@link Suppressed}, or a BigDecimal, String or Boolean. */
  @Nullable Object evaluate(Inputs inputs);

  /** An expression and all below it. A subtree that is used twice comes twice. */
  static List<Expression> nodes(Expression root) {
    List<Expression> nodes = new ArrayList<>(List.of(root));
    for (int i = 0; i < nodes.size(); i++) {
      nodes.addAll(nodes.get(i).operands());
    }
    return nodes;
  }

  private static @Nullable Object asOperand(@Nullable Object value) {
    return value instanceof Long whole ? BigDecimal.valueOf(whole) : value;
  }

  /** The result if either operand has no value. */
  private static @Nullable Object neither(@Nullable Object left, @Nullable Object right) {
    return left == Suppressed.VALUE || right == Suppressed.VALUE ? Suppressed.VALUE : null;
  }

  sealed interface Leaf extends Expression {
    @Override
    default List<Expression> operands() {
      return List.of();
    }
  }

  sealed interface Unary extends Expression {
    Expression operand();

    @Override
    default List<Expression> operands() {
      return List.of(operand());
    }
  }

  sealed interface Binary extends Expression {
    Expression left();

    Expression right();

    @Override
    default List<Expression> operands() {
      return List.of(left(), right());
    }
  }

  /** A condition. */
  sealed interface Test extends Expression {
    @Override
    default Type type() {
      return Type.BOOLEAN;
    }
  }

  record Constant(@Nullable Object value, Type type) implements Leaf {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      return value;
    }
  }

  /** An array is read only through an {@link Entry}. */
  record Input(int index, Type type) implements Leaf {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      return asOperand(inputs.values().get(index));
    }
  }

  /**
   * One entry of an array, or null outside it.
   *
   * @param position from 1, from -1 for the last, or {@link #EACH}
   */
  record Entry(Input array, int position) implements Expression {

    /** The entry of the bucket whose value is wanted. */
    public static final int EACH = 0;

    @Override
    public Type type() {
      return Objects.requireNonNull(array.type().element());
    }

    @Override
    public List<Expression> operands() {
      return List.of(array);
    }

    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = array.evaluate(inputs);
      if (!(value instanceof List<?> entries)) {
        return value;
      }
      int at = position < 0 ? entries.size() + position : position - 1;
      int index = position == EACH ? inputs.bucket() : at;
      return index >= 0 && index < entries.size() ? asOperand(entries.get(index)) : null;
    }
  }

  record Arithmetic(Operation operation, Expression left, Expression right, Type type)
      implements Binary {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object first = left.evaluate(inputs);
      Object second = right.evaluate(inputs);
      if (first instanceof BigDecimal a && second instanceof BigDecimal b) {
        BigDecimal result = operation.apply(a, b);
        return result == null ? null : Decimals.fit(result, type);
      }
      return neither(first, second);
    }
  }

  record Abs(Expression operand) implements Unary {
    @Override
    public Type type() {
      return operand.type();
    }

    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = operand.evaluate(inputs);
      return value instanceof BigDecimal number ? number.abs() : value;
    }
  }

  /** As in ksqlDB, a half goes up, so -1.5 becomes -1. */
  record Round(Expression operand, int places, Type type) implements Unary {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = operand.evaluate(inputs);
      if (!(value instanceof BigDecimal number)) {
        return value;
      }
      RoundingMode up = number.signum() < 0 ? RoundingMode.HALF_DOWN : RoundingMode.HALF_UP;
      return Decimals.fit(Decimals.settle(number).setScale(places, up), type);
    }
  }

  record Compare(Condition.Operator operator, Expression left, Expression right)
      implements Binary, Test {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object first = left.evaluate(inputs);
      Object second = right.evaluate(inputs);
      if (first instanceof BigDecimal a && second instanceof BigDecimal b) {
        return operator.holds(Decimals.settle(a).compareTo(Decimals.settle(b)));
      }
      if (first instanceof String a && second instanceof String b) {
        return operator.holds(a.compareTo(b));
      }
      if (first instanceof Boolean a && second instanceof Boolean b) {
        return operator.holds(a.compareTo(b));
      }
      return neither(first, second);
    }
  }

  /** Has a pattern of {@link Like}. */
  record Matches(Expression operand, String pattern) implements Unary, Test {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = operand.evaluate(inputs);
      return value instanceof String text ? Boolean.valueOf(Like.matches(pattern, text)) : value;
    }
  }

  record IsNull(Expression operand) implements Unary, Test {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = operand.evaluate(inputs);
      return value == Suppressed.VALUE ? value : Boolean.valueOf(value == null);
    }
  }

  record Not(Expression operand) implements Unary, Test {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object value = operand.evaluate(inputs);
      return value instanceof Boolean truth ? Boolean.valueOf(!truth) : value;
    }
  }

  /** OR if one true operand decides it, and AND if one false operand does. */
  record Junction(boolean decisive, List<Expression> operands) implements Test {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      Object result = !decisive;
      for (Expression operand : operands) {
        Object value = operand.evaluate(inputs);
        if (!(value instanceof Boolean truth)) {
          result = neither(result, value);
        } else if (truth == decisive) {
          return truth;
        }
      }
      return result;
    }
  }

  /** Has a result for each condition, and then one for all other cases. */
  record Case(List<Expression> conditions, List<Expression> results, Type type)
      implements Expression {
    @Override
    public List<Expression> operands() {
      return Stream.concat(conditions.stream(), results.stream()).toList();
    }

    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      for (int i = 0; i < conditions.size(); i++) {
        Object holds = conditions.get(i).evaluate(inputs);
        if (holds == Suppressed.VALUE) {
          return holds;
        }
        if (Boolean.TRUE.equals(holds)) {
          return results.get(i).evaluate(inputs);
        }
      }
      return results.get(conditions.size()).evaluate(inputs);
    }
  }

  record Coalesce(List<Expression> operands, Type type) implements Expression {
    @Override
    public @Nullable Object evaluate(Inputs inputs) {
      for (Expression operand : operands) {
        Object value = operand.evaluate(inputs);
        if (value != null) {
          return value;
        }
      }
      return null;
    }
  }
}
