package io.zeph.query.internal.result;

import io.zeph.shared.internal.plan.Disclosure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;

/** The names, order and types of all the fields that a query's rows can have. */
public final class Fields {
  private Fields() {}

  /** The names that a query of this kind cannot give to an output. */
  public static Set<String> fixed(Disclosure.Scope scope, boolean noisy) {
    return types("", scope, noisy, List.of(), Set.of()).keySet();
  }

  static Map<String, Schema> types(
      String query,
      Disclosure.Scope scope,
      boolean noisy,
      List<OutputField> outputs,
      Set<Note> notes) {
    Map<String, Schema> types = new LinkedHashMap<>();
    if (scope == Disclosure.Scope.EVENTS) {
      types.put(Row.TIME, AvroTypes.timestamp());
      outputs.forEach(output -> types.put(output.name(), AvroTypes.of(output)));
      addWindow(types, false, notes);
      return types;
    }
    addWindow(types, true, notes);
    outputs.forEach(output -> types.put(output.name(), AvroTypes.of(output)));
    if (noisy) {
      types.put(Row.EPSILON, Schema.create(Schema.Type.DOUBLE));
      types.put(Row.CI95, intervals(query, outputs));
    }
    if (scope == Disclosure.Scope.STREAM) {
      types.put(Row.SHIFTED, Schema.create(Schema.Type.BOOLEAN));
      types.put(Row.PERTURBED, Schema.create(Schema.Type.BOOLEAN));
    }
    return types;
  }

  /** A proved function's outputs are never distorted, and its rows say that they are verified. */
  static void markProved(Map<String, Schema> types) {
    types.remove(Row.SHIFTED);
    types.remove(Row.PERTURBED);
    types.put(Row.PROVED, Schema.create(Schema.Type.BOOLEAN));
  }

  /** Makes room for the nulls of small cells, and for the field that names them. */
  static void allowSuppression(Map<String, Schema> types, List<OutputField> outputs) {
    for (OutputField output : outputs) {
      if (output instanceof Statistic statistic && isArrayOfSums(statistic)) {
        Schema sum = statistic.type().getElementType();
        types.put(statistic.name(), Schema.createArray(AvroTypes.optional(sum)));
      }
    }
    types.putIfAbsent(Row.SUPPRESSED, Schema.createArray(Schema.create(Schema.Type.STRING)));
  }

  /** Such an array has no null unless a cell is suppressed. */
  static boolean isArrayOfSums(Statistic statistic) {
    return statistic instanceof Moment sum
        && sum.function() == Moment.Function.SUM
        && sum.perBucket();
  }

  private static void addWindow(Map<String, Schema> types, boolean counted, Set<Note> notes) {
    types.put(Row.WINDOW_START, AvroTypes.timestamp());
    types.put(Row.WINDOW_END, AvroTypes.timestamp());
    types.put(Row.STATUS, Schema.create(Schema.Type.STRING));
    if (notes.contains(Note.REVISION)) {
      types.put(Note.REVISION.field(), Schema.create(Schema.Type.LONG));
    }
    if (counted) {
      types.put(Row.CONTRIBUTORS, Schema.create(Schema.Type.LONG));
    }
    if (notes.contains(Note.EXPECTED)) {
      types.put(Note.EXPECTED.field(), Schema.create(Schema.Type.LONG));
    }
    types.put(Row.REASON, Schema.create(Schema.Type.STRING));
    if (notes.contains(Note.RETRY_UNTIL)) {
      types.put(Note.RETRY_UNTIL.field(), AvroTypes.timestamp());
    }
  }

  private static Schema intervals(String query, List<OutputField> outputs) {
    Map<String, Schema> types = new LinkedHashMap<>();
    for (OutputField output : outputs) {
      if (output instanceof Statistic statistic && statistic.hasInterval()) {
        types.put(statistic.name(), AvroTypes.interval(statistic.perBucket()));
      } else if (output instanceof Computed computed && computed.followed().isPresent()) {
        types.put(computed.name(), AvroTypes.interval(computed.formula().buckets() != null));
      }
    }
    return AvroRows.recordOf(query + "Intervals", types);
  }
}
