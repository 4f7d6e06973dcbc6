package io.zeph.query.internal.result;

import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The fields of a derived query's rows, and their encoding. */
public final class DerivedShape {
  private final List<OutputField> outputs;
  private final @Nullable Having having;
  private final boolean revised;
  private final List<String> fields;
  private final AvroRows avro;

  /**
   * @param scope that of the totals that the rows go back to
   * @param intervals whether rows have {@code ci95}. They never have {@code epsilon}, since they
   *     cost none.
   */
  public DerivedShape(
      String query,
      List<OutputField> outputs,
      @Nullable Having having,
      Disclosure.Scope scope,
      boolean intervals,
      boolean revised) {
    this.outputs = outputs;
    this.having = having;
    this.revised = revised;
    Set<Note> notes = EnumSet.of(Note.RETRY_UNTIL);
    if (revised) {
      notes.add(Note.REVISION);
    }
    Map<String, Schema> types = Fields.types(query, scope, intervals, outputs, notes);
    if (intervals) {
      types.remove(Row.EPSILON);
    } else if (scope == Disclosure.Scope.POPULATION) {
      Fields.allowSuppression(types, outputs);
    }
    fields = List.copyOf(types.keySet());
    avro = new AvroRows(AvroRows.recordOf(query + "Row", types));
  }

  /** The names that a derived query cannot give to an output. */
  public static Set<String> fixed() {
    Set<String> names = new HashSet<>(Fields.fixed(Disclosure.Scope.STREAM, true));
    names.addAll(List.of(Row.SUPPRESSED, Note.RETRY_UNTIL.field(), Note.REVISION.field()));
    return names;
  }

  /** Every field that a row can have, in order. */
  public List<String> fields() {
    return fields;
  }

  public Schema avroSchema() {
    return avro.schema();
  }

  public boolean marksFiltered() {
    return having != null && having.marks();
  }

  public boolean passesHaving(Function<OutputField, @Nullable Object> source) {
    return having == null || Boolean.TRUE.equals(having.condition().value(source));
  }

  /** A row with the outputs that a test chooses, and with other fields. */
  public Row row(
      Window window,
      String status,
      Predicate<OutputField> chosen,
      Function<OutputField, @Nullable Object> source,
      Map<String, Object> others) {
    Map<String, @Nullable Object> row = Projection.begin(window, status);
    row.putAll(others);
    outputs.stream()
        .filter(chosen)
        .forEach(
            output ->
                row.put(
                    output.name(),
                    output instanceof Computed computed
                        ? computed.value(source)
                        : source.apply(output)));
    Projection.nameSuppressed(row);
    return new Row(row);
  }

  public byte[] encode(Row row, int revision, ValueFormat format) {
    Map<String, @Nullable Object> ordered = new LinkedHashMap<>();
    for (String field : fields) {
      if (revised && field.equals(Note.REVISION.field())) {
        ordered.put(field, (long) revision);
      } else if (row.values().containsKey(field)) {
        ordered.put(field, row.get(field));
      }
    }
    return format.encode(new Row(ordered), avro);
  }
}
