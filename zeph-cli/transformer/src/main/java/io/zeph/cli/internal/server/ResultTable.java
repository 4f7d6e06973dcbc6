package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.query.internal.result.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A query's rows, and the order of their fields. */
record ResultTable(List<String> fields, List<JsonNode> rows) {
  private record Column(String name, UnaryOperator<JsonNode> cell) {}

  /**
   * The same table without arrays and objects: {@code shape[0 to 5]} for a bucket, {@code top[1]}
   * for an entry of a list, and {@code mean.low} and {@code mean.high} beside a noisy value.
   *
   * @param buckets the names of the buckets, for the fields that have some
   * @param bounded the fields that have intervals, even if no row here does
   */
  ResultTable flat(Map<String, List<String>> buckets, Set<String> bounded) {
    List<Column> columns = new ArrayList<>();
    Set<String> taken = new HashSet<>(fields);
    for (String field : fields) {
      if (field.equals(Row.CI95) && isIntervals(bounded)) {
        continue;
      }
      boolean hasBounds =
          bounded.contains(field) || rows.stream().anyMatch(row -> row.path(Row.CI95).has(field));
      List<String> entries = entriesOf(field, buckets.getOrDefault(field, List.of()));
      if (field.equals(Row.SUPPRESSED) && !buckets.containsKey(field)) {
        columns.add(new Column(field, row -> joined(row.path(field))));
      } else if (entries.isEmpty()) {
        columns.add(new Column(field, row -> row.path(field)));
        if (hasBounds) {
          addBounds(columns, taken, field, row -> row.path(Row.CI95).path(field));
        }
      } else {
        for (int i = 0; i < entries.size(); i++) {
          int index = i;
          String name = unique(field + "[" + entries.get(i) + "]", taken);
          columns.add(new Column(name, row -> row.path(field).path(index)));
          if (hasBounds) {
            addBounds(columns, taken, name, row -> row.path(Row.CI95).path(field).path(index));
          }
        }
      }
    }
    return new ResultTable(
        columns.stream().map(Column::name).toList(),
        rows.stream().map(row -> cells(row, columns)).toList());
  }

  /** An exact query may give that name to a value of its own. */
  private boolean isIntervals(Set<String> bounded) {
    return !bounded.isEmpty() || rows.stream().anyMatch(row -> row.path(Row.CI95).isObject());
  }

  /** A list without buckets, such as the k greatest values, is numbered. */
  private List<String> entriesOf(String field, List<String> buckets) {
    int longest =
        rows.stream()
            .map(row -> row.path(field))
            .filter(JsonNode::isArray)
            .mapToInt(JsonNode::size)
            .max()
            .orElse(0);
    List<String> entries = new ArrayList<>(buckets);
    while (entries.size() < longest) {
      entries.add(Integer.toString(entries.size() + 1));
    }
    return entries;
  }

  private static void addBounds(
      List<Column> columns, Set<String> taken, String name, UnaryOperator<JsonNode> interval) {
    columns.add(new Column(unique(name + ".low", taken), row -> interval.apply(row).path(0)));
    columns.add(new Column(unique(name + ".high", taken), row -> interval.apply(row).path(1)));
  }

  /** A query's own fields keep their names. */
  private static String unique(String name, Set<String> taken) {
    String free = name;
    while (!taken.add(free)) {
      free += "_";
    }
    return free;
  }

  private static JsonNode joined(JsonNode names) {
    return names.isArray()
        ? TextNode.valueOf(
            names.valueStream().map(JsonNode::asText).collect(Collectors.joining(", ")))
        : names;
  }

  private static JsonNode cells(JsonNode row, List<Column> columns) {
    ObjectNode flat = ApiJson.MAPPER.createObjectNode();
    for (Column column : columns) {
      JsonNode cell = column.cell().apply(row);
      flat.set(column.name(), cell.isMissingNode() ? flat.nullNode() : cell);
    }
    return flat;
  }
}
