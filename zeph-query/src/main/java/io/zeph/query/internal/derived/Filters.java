package io.zeph.query.internal.derived;

import io.zeph.shared.internal.plan.Condition;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Compares WHERE clauses. What it cannot prove, it denies. */
final class Filters {
  private Filters() {}

  /** The parts of a condition that must all hold, and that read only some attributes. */
  static Condition on(Set<String> attributes, Condition condition) {
    return new Condition.All(
        conjuncts(condition)
            .filter(each -> Condition.attributes(each).allMatch(attributes::contains))
            .toList());
  }

  /** Whether every stream that one condition selects is selected by the other. */
  static boolean implies(Condition given, Condition wanted) {
    if (given.equals(wanted)) {
      return true;
    }
    if (wanted instanceof Condition.All all) {
      return all.operands().stream().allMatch(each -> implies(given, each));
    }
    if (given instanceof Condition.Any any) {
      return any.operands().stream().allMatch(each -> implies(each, wanted));
    }
    if (given instanceof Condition.All all) {
      return all.operands().stream().anyMatch(each -> implies(each, wanted));
    }
    if (given instanceof Condition.Compare only
        && only.operator() == Condition.Operator.EQUAL
        && Condition.attributes(wanted).allMatch(only.attribute()::equals)) {
      return wanted.matches(only.value(), Map.of(only.attribute(), only.value()));
    }
    return wanted instanceof Condition.Any any
        && any.operands().stream().anyMatch(each -> implies(given, each));
  }

  private static Stream<Condition> conjuncts(Condition condition) {
    return condition instanceof Condition.All all
        ? all.operands().stream().flatMap(Filters::conjuncts)
        : Stream.of(condition);
  }
}
