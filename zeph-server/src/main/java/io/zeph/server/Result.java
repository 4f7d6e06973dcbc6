package io.zeph.server;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.query.internal.result.Row;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One row of a query. */
public final class Result {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.USE_LONG_FOR_INTS);

  private final String json;
  private final Map<String, @Nullable Object> fields;

  private Result(String json, Map<String, @Nullable Object> fields) {
    this.json = json;
    this.fields = Collections.unmodifiableMap(fields);
  }

  static Optional<Result> parse(byte @Nullable [] row) {
    if (row == null) {
      return Optional.empty();
    }
    String json = new String(row, StandardCharsets.UTF_8);
    try {
      Map<String, @Nullable Object> fields = JSON.readValue(json, new TypeReference<>() {});
      return Optional.ofNullable(fields).map(found -> new Result(json, found));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /**
   * Whether the row has no values. The field {@code reason} then says why, and {@code retry_until}
   * that a released row can still follow.
   */
  public boolean isWithheld() {
    return "withheld".equals(fields.get(Row.STATUS));
  }

  /**
   * Whether the window was released, but does not pass the query's HAVING. The row has no values,
   * and takes the place of any earlier one of its window and group.
   */
  public boolean isFiltered() {
    return Row.FILTERED.equals(fields.get(Row.STATUS));
  }

  /** Whether the row is derived, and lacks some of its parts. A more complete one can follow. */
  public boolean isPartial() {
    return Row.PARTIAL.equals(fields.get(Row.STATUS));
  }

  /** Whether the values are closed to all but a {@link Recipient}. */
  public boolean isSealed() {
    return Row.SEALED.equals(fields.get(Row.STATUS));
  }

  /**
   * The names of the fields that are null, or hold a null, because too few owners had such a value.
   * It is empty for most rows.
   */
  public List<String> suppressed() {
    return fields.get(Row.SUPPRESSED) instanceof List<?> names
        ? names.stream().filter(String.class::isInstance).map(String.class::cast).toList()
        : List.of();
  }

  /** The fields in order: null, String, Boolean, Long or BigDecimal, or a List or Map of these. */
  public Map<String, @Nullable Object> fields() {
    return fields;
  }

  /** The row as one JSON object. */
  public String json() {
    return json;
  }

  @Override
  public String toString() {
    return json;
  }
}
