package io.zeph.reader.internal.query;

import io.zeph.query.internal.result.Numbers;
import io.zeph.query.internal.result.Row;
import io.zeph.reader.Trend;
import io.zeph.reader.internal.TrendFit;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits a line through each numeric field of each group's released rows. */
final class TrendRows {
  static final List<String> FIELDS =
      List.of("field", "windows", "slope_per_day", "intercept", "r2");

  private final Instant from;
  private final Map<Map<String, @Nullable Object>, Map<String, TrendFit>> fits =
      new LinkedHashMap<>();

  private TrendRows(Instant from) {
    this.from = from;
  }

  /** Reads all windows once the result is consumed. The intercept is at {@code from}. */
  static Stream<Row> of(Stream<WindowRows.GroupRow> windows, Instant from) {
    return Stream.of(new TrendRows(from))
        .flatMap(
            trends -> {
              windows.forEach(each -> trends.add(each.group(), each.row()));
              return trends.rows().stream();
            });
  }

  private void add(Map<String, @Nullable Object> group, Row row) {
    if (row.get(Row.REASON) == null
        && row.get(Row.WINDOW_START) instanceof Instant start
        && row.get(Row.WINDOW_END) instanceof Instant end) {
      row.values()
          .forEach(
              (field, value) -> {
                if (value instanceof Number number && !group.containsKey(field)) {
                  fits.computeIfAbsent(group, unused -> new LinkedHashMap<>())
                      .computeIfAbsent(field, unused -> new TrendFit(from))
                      .add(start, end, new BigDecimal(number.toString()));
                }
              });
    }
  }

  /** None for a field with fewer than two values. */
  private List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    fits.forEach(
        (group, byField) ->
            byField.forEach(
                (field, fit) ->
                    fit.result().ifPresent(trend -> rows.add(row(group, field, trend)))));
    return rows;
  }

  private static Row row(Map<String, @Nullable Object> group, String field, Trend trend) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>(group);
    List<Object> values =
        List.of(
            field,
            trend.windows(),
            Numbers.real(trend.slopePerDay()),
            Numbers.real(trend.intercept()),
            Numbers.real(trend.r2()));
    for (int i = 0; i < FIELDS.size(); i++) {
      row.put(FIELDS.get(i), values.get(i));
    }
    return new Row(row);
  }
}
