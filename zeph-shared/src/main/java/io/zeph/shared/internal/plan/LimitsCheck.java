package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a query respects the transformations that an owner chose, such as coarser buckets.
 */
final class LimitsCheck {
  private LimitsCheck() {}

  static @Nullable Refusal of(OutputMap map, Choice choice) {
    Limits limits = choice.limits();
    if (limits.equals(Limits.NONE)) {
      return null;
    }
    if (map.disclosure().scope() == Disclosure.Scope.EVENTS) {
      return Refusal.NOT_PUBLIC;
    }
    // The last bucket includes its upper edge, so that edge allows no split.
    Set<Long> edges = Set.copyOf(limits.edges().subList(0, Math.max(0, limits.edges().size() - 1)));
    for (OutputMap.Row row : map.rowsOf(choice.attribute())) {
      Column column = row.column();
      Predicate filter = column.filter();
      if (limits.onlyWhere() != null
          && (filter == null || !filter.name().equals(limits.onlyWhere()))) {
        return Refusal.PREDICATE_REQUIRED;
      }
      if (!edges.isEmpty() && !isCoarse(row, choice, edges)) {
        return Refusal.BUCKETS_TOO_FINE;
      }
      if (limits.distorts() && !isOwnSum(map, column, limits)) {
        return Refusal.DISTORTION_REQUIRED;
      }
    }
    return null;
  }

  /** Whether a row sees the attribute only through whole buckets of the allowed size. */
  private static boolean isCoarse(OutputMap.Row row, Choice choice, Set<Long> edges) {
    Column column = row.column();
    String attribute = choice.attribute();
    Predicate filter = column.filter();
    boolean operand = column.operands().stream().anyMatch(each -> each.name().equals(attribute));
    boolean tested =
        filter != null
            && filter.attribute().name().equals(attribute)
            && !filter.name().equals(choice.limits().onlyWhere());
    if (tested || (operand && row.term() != Term.COUNT)) {
      return false;
    }
    Attribute by = column.by();
    if (by == null || !by.name().equals(attribute)) {
      return true;
    }
    Set<Integer> cells = Set.copyOf(row.cells());
    return cells.stream()
        .flatMap(cell -> Stream.of(cell, cell + 1))
        .filter(border -> border > 0 && border < by.bucketCount())
        .filter(border -> cells.contains(border - 1) != cells.contains(border))
        .allMatch(border -> edges.contains(by.edges().get(border)));
  }

  /** Squares, buckets or a second sum would undo a shift or a perturbation. */
  private static boolean isOwnSum(OutputMap map, Column column, Limits limits) {
    Predicate filter = column.filter();
    return map.disclosure().scope() == Disclosure.Scope.STREAM
        && column.terms().equals(List.of(Term.COUNT, Term.X))
        && column.by() == null
        && (filter == null || filter.name().equals(limits.onlyWhere()));
  }
}
