package io.zeph.reader;

import io.zeph.query.internal.result.Row;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of a {@link HistoryQuery}.
 *
 * @param values by field, in order. A value is null, a String, Boolean, Long, BigDecimal or
 *     Instant, or a List or Map of these.
 */
public record HistoryRow(Map<String, @Nullable Object> values) {
  /** Copies the values. */
  public HistoryRow {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  /** The row as one line of JSON, as {@code zeph history --format jsonl} prints it. */
  public String json() {
    return new Row(values).json();
  }
}
