package io.zeph.query.internal.result;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One result, with its fields in order. A value is null, a String, Boolean, Long, BigDecimal or
 * Instant, or a List or Map of these.
 */
public record Row(Map<String, @Nullable Object> values) {
  public static final String WINDOW_START = "window_start";
  public static final String WINDOW_END = "window_end";
  public static final String STATUS = "status";
  public static final String CONTRIBUTORS = "contributors";
  public static final String REASON = "reason";
  public static final String TIME = "time";
  public static final String STREAM_ID = "stream_id";
  public static final String EPSILON = "epsilon";
  public static final String CI95 = "ci95";
  public static final String SHIFTED = "shifted";
  public static final String PERTURBED = "perturbed";
  public static final String PROVED = "proved";
  public static final String RELEASED = "released";
  public static final String WITHHELD = "withheld";

  /** The status of a derived row that lacks some of its parts. */
  public static final String PARTIAL = "partial";

  /** The names of the fields that are null, or hold a null, since too few owners had a value. */
  public static final String SUPPRESSED = "suppressed";

  /** The status of a window that was released, but does not pass HAVING. It has no values. */
  public static final String FILTERED = "filtered";

  /** A status, and the field that then holds the values. */
  public static final String SEALED = "sealed";

  public Row {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
  }

  /** Reads back what {@link #json} wrote, with every number as a BigDecimal. */
  public static Row parse(String json) {
    return new Row(Json.parse(json));
  }

  public @Nullable Object get(String field) {
    return values.get(field);
  }

  public boolean isFiltered() {
    return FILTERED.equals(values.get(STATUS));
  }

  public Row without(String field) {
    Map<String, @Nullable Object> rest = new LinkedHashMap<>(values);
    rest.remove(field);
    return new Row(rest);
  }

  /** The row as one line of JSON. */
  public String json() {
    return Json.of(values);
  }

  /** A field as a cell of a table: empty without a value, and JSON for an array or an object. */
  public String text(String field) {
    Object value = values.get(field);
    if (value == null) {
      return "";
    }
    return Json.isText(value) ? value.toString() : Json.of(value);
  }
}
