package io.zeph.query.internal.expression;

import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Tells whether an expression only rises, or only falls, with one uncertain value. It then turns
 * the ends of that value's interval into an interval of its own, which holds at least as often.
 */
public final class Monotony {
  private final IntPredicate uncertain;
  private final Set<Expression> read = new HashSet<>();

  private Monotony(IntPredicate uncertain) {
    this.uncertain = uncertain;
  }

  /** The input that the expression follows so, if it reads no other of the uncertain ones. */
  public static OptionalInt inputOf(Expression expression, IntPredicate uncertain) {
    Monotony check = new Monotony(uncertain);
    if (!check.follows(expression) || check.read.size() != 1) {
      return OptionalInt.empty();
    }
    Expression only = check.read.iterator().next();
    return OptionalInt.of(
        (only instanceof Expression.Entry entry ? entry.array() : (Expression.Input) only).index());
  }

  private boolean follows(Expression expression) {
    if (isCertain(expression)) {
      return true;
    }
    if (expression instanceof Expression.Input || expression instanceof Expression.Entry) {
      read.add(expression);
      return true;
    }
    if (expression instanceof Expression.Round round) {
      return follows(round.operand());
    }
    if (expression instanceof Expression.Case choice) {
      return choice.conditions().stream().allMatch(this::isCertain)
          && choice.results().stream().allMatch(this::follows);
    }
    if (!(expression instanceof Expression.Arithmetic step)
        || step.operation() == Operation.REMAINDER) {
      return false;
    }
    return isCertain(step.right())
        ? follows(step.left())
        : step.operation() != Operation.DIVIDE && isCertain(step.left()) && follows(step.right());
  }

  private boolean isCertain(Expression expression) {
    return Expression.nodes(expression).stream()
        .noneMatch(node -> node instanceof Expression.Input input && uncertain.test(input.index()));
  }
}
