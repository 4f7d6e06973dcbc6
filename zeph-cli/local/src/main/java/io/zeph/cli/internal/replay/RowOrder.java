package io.zeph.cli.internal.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;

/** Holds rows back until all rows of their time have come, and passes them on in group order. */
final class RowOrder {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long NO_TIME = Long.MAX_VALUE;

  /** Missing values first, then numbers by size, then text. */
  private static final Comparator<JsonNode> LABEL_ORDER =
      Comparator.comparing(JsonNode::isTextual)
          .thenComparing(JsonNode::isNumber)
          .thenComparingLong(JsonNode::longValue)
          .thenComparing(label -> label.asText(""));

  private final PrimitiveIterator.OfLong due;
  private final String timeField;
  private final List<String> labelFields;
  private final Consumer<byte[]> out;
  private final Map<Long, List<byte[]>> waiting = new HashMap<>();
  private long time;
  private int rowsOfTime;
  private long nextTime;

  /** {@code due} has the value of {@code timeField} for every row that will come, in order. */
  RowOrder(
      PrimitiveIterator.OfLong due,
      String timeField,
      List<String> labelFields,
      Consumer<byte[]> out) {
    this.due = due;
    this.timeField = timeField;
    this.out = out;
    this.labelFields = labelFields;
    nextTime = nextDue();
    advance();
  }

  void add(byte[] row) {
    long rowTime = Instant.parse(parse(row).path(timeField).asText()).toEpochMilli();
    List<byte[]> rows = waiting.computeIfAbsent(rowTime, unused -> new ArrayList<>());
    rows.add(row);
    if (rowTime < time) {
      throw surplus(rowTime);
    }
    while (waiting.getOrDefault(time, List.of()).size() >= Math.max(1, rowsOfTime)) {
      List<byte[]> complete = Objects.requireNonNull(waiting.remove(time));
      if (complete.size() > rowsOfTime) {
        throw surplus(time);
      }
      inGroupOrder(complete, labelFields).forEach(out);
      advance();
    }
  }

  static List<byte[]> inGroupOrder(List<byte[]> rows, List<String> labelFields) {
    Comparator<JsonNode> order = (unusedFirst, unusedSecond) -> 0;
    for (String field : labelFields) {
      order = order.thenComparing(row -> row.path(field), LABEL_ORDER);
    }
    return rows.stream()
        .map(each -> Map.entry(parse(each), each))
        .sorted(Map.Entry.comparingByKey(order))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Whether every row that was due has been passed on. */
  boolean isComplete() {
    return time == NO_TIME;
  }

  private void advance() {
    time = nextTime;
    for (rowsOfTime = 0; nextTime == time && time != NO_TIME; nextTime = nextDue()) {
      rowsOfTime++;
    }
  }

  private long nextDue() {
    return due.hasNext() ? due.nextLong() : NO_TIME;
  }

  private static ZephException surplus(long time) {
    return new ZephException("the results hold one row too many for " + Instant.ofEpochMilli(time));
  }

  static JsonNode parse(byte[] row) {
    try {
      return JSON.readTree(row);
    } catch (IOException e) {
      throw new ZephException("the results hold a row that is not JSON", e);
    }
  }
}
