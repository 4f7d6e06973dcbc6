package io.zeph.query.internal.derived;

import io.zeph.query.internal.expression.Suppressed;
import io.zeph.query.internal.result.Accumulator;
import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.Share;
import io.zeph.query.internal.sql.RowQuery;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values in the rows of the query that a FROM clause names. */
final class ValuesInput implements Input {
  private final RowQuery query;

  ValuesInput(RowQuery query) {
    this.query = query;
  }

  @Override
  public boolean selects(SourceRow row) {
    Object selected = where(fieldsOf(row, null));
    return selected == Suppressed.VALUE || Boolean.TRUE.equals(selected);
  }

  @Override
  public Optional<List<String>> groupBy() {
    return query.keepsGroups()
        ? Optional.empty()
        : Optional.of(
            query.groupBy().stream()
                .map(field -> ((OutputField.Label) field).attribute())
                .toList());
  }

  @Override
  public Sum begin() {
    return new Values();
  }

  private final class Values implements Sum {
    private final IdentityHashMap<OutputField, Accumulator> accumulators = new IdentityHashMap<>();
    private Function<OutputField, @Nullable Object> last = field -> null;

    Values() {
      query.aggregates().forEach(aggregate -> accumulators.put(aggregate, aggregate.begin()));
    }

    @Override
    public Share add(SourceRow row) {
      if (row.status() == SourceRow.Status.WITHHELD) {
        return Share.NONE;
      }
      Function<OutputField, @Nullable Object> fields = fieldsOf(row, Row.parse(row.values()));
      Object selected = where(fields);
      if (!Boolean.TRUE.equals(selected)) {
        return selected == Suppressed.VALUE ? Share.NONE : Share.UNWANTED;
      }
      last = fields;
      Set<Boolean> used = new HashSet<>();
      accumulators.values().forEach(accumulator -> used.add(accumulator.add(fields)));
      for (OutputField output : accumulators.isEmpty() ? query.outputs() : List.<OutputField>of()) {
        if (output instanceof Computed computed && !computed.isDescriptive()) {
          Object value = computed.value(fields);
          (value instanceof List<?> entries ? entries : Collections.singletonList(value))
              .forEach(entry -> used.add(entry != Suppressed.VALUE));
        }
      }
      return Share.of(used.contains(true), used.contains(false));
    }

    @Override
    public @Nullable Object value(OutputField field) {
      Accumulator accumulator = accumulators.get(field);
      return accumulator == null ? last.apply(field) : accumulator.value();
    }
  }

  private @Nullable Object where(Function<OutputField, @Nullable Object> fields) {
    Computed where = query.where();
    if (where == null) {
      return true;
    }
    return where.value(fields);
  }

  /** Without values, each one is as unknown as a suppressed one. */
  private Function<OutputField, @Nullable Object> fieldsOf(SourceRow row, @Nullable Row values) {
    return field -> {
      if (field instanceof OutputField.Label label) {
        return label.valueIn(row.labels());
      }
      if (field instanceof OutputField.WindowBound bound) {
        return bound.end() ? row.window().end() : row.window().start();
      }
      if (field instanceof OutputField.Pseudonym pseudonym) {
        return Objects.requireNonNullElse(
            row.pseudonyms().get(SourceRow.attributeOf(pseudonym, query)), Suppressed.VALUE);
      }
      return values == null ? Suppressed.VALUE : valueIn(values, field.name());
    };
  }

  /** A row does not say which nulls of a suppressed array are small cells, so all count as such. */
  private static @Nullable Object valueIn(Row values, String name) {
    Object value = values.get(name);
    if (!(values.get(Row.SUPPRESSED) instanceof List<?> names && names.contains(name))) {
      return value;
    }
    return value instanceof List<?> entries
        ? entries.stream().map(entry -> entry == null ? Suppressed.VALUE : entry).toList()
        : Suppressed.VALUE;
  }
}
