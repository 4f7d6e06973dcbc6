package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Moment;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Resolves COUNT(*). Records hold no count of readings, so it becomes the count of a required
 * attribute. That is one which the query reads anyway, or the schema's only one, so that no further
 * policy has to allow the query.
 */
final class ReadingCount {
  private final Schema schema;
  private final Set<Series> others;
  private final Map<Optional<Predicate>, Series> byFilter = new HashMap<>();

  /** For a query whose other items read these series. */
  ReadingCount(Schema schema, List<Series> others) {
    this.schema = schema;
    this.others = new HashSet<>(others);
  }

  Statistic bind(String name, FunctionCall call, @Nullable Predicate filter) {
    call.requireArguments("*");
    call.refuseBy();
    call.refuseBuckets();
    Series count =
        byFilter.computeIfAbsent(Optional.ofNullable(filter), unused -> choose(call, filter));
    return new Moment(name, Moment.Function.COUNT, List.of(count));
  }

  private Series choose(FunctionCall call, @Nullable Predicate filter) {
    Set<String> read = new HashSet<>();
    others.forEach(series -> read.addAll(series.column().sources()));
    if (filter != null) {
      read.add(filter.attribute().name());
    }
    List<Column> counts =
        schema.columns().stream()
            .filter(column -> column.operands().size() == 1 && column.by() == null)
            .filter(column -> column.terms().contains(Term.COUNT))
            .filter(column -> Objects.equals(column.filter(), filter))
            .toList();
    List<Column> complete = counts.stream().filter(ReadingCount::missesNoReading).toList();
    Column column =
        complete.stream()
            .filter(each -> read.containsAll(each.sources()))
            .min(Comparator.comparing(each -> !others.contains(countOf(each))))
            .or(
                () ->
                    complete.stream()
                        .filter(only -> others.isEmpty() && complete.size() == 1)
                        .findAny())
            .orElseThrow(() -> call.error(advice(counts, read)));
    return countOf(column);
  }

  private static Series countOf(Column column) {
    return new Series(column, Term.COUNT, Statistics.ONE_CELL);
  }

  /** A predicate is false for a missing value, so its own attribute is always there. */
  private static boolean missesNoReading(Column column) {
    Attribute operand = column.operands().get(0);
    Predicate filter = column.filter();
    return !operand.optional() || (filter != null && filter.attribute().equals(operand));
  }

  private static String advice(List<Column> counts, Set<String> read) {
    if (counts.isEmpty()) {
      return "devices encode no count under this predicate; in the schema, list it under an"
          + " attribute's where";
    }
    List<Column> near = counts.stream().filter(each -> read.containsAll(each.sources())).toList();
    List<String> calls =
        (near.isEmpty() ? counts : near)
            .stream()
                .map(each -> "COUNT(" + Sql.spelling(each.operands().get(0).name()) + ")")
                .toList();
    return "COUNT(*) is ambiguous here, since each attribute has its own count and policy; write "
        + Errors.anyOf(calls);
  }
}
