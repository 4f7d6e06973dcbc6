package io.zeph.cli.internal.input.value;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * InfluxDB's tables before a pivot: each row holds one {@code _value}, and {@code _field} says what
 * it measures.
 */
public final class InfluxFields {
  public static final String FIELD = "_field";
  public static final String VALUE = "_value";

  private static final Set<String> EXPORT_COLUMNS = Set.of("result", "table", "_start", "_stop");
  private static final int MAX_REMEMBERED = 1_000;

  private final Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> fieldOfOwner = new HashMap<>();

  /** The column that names the fields, or -1 if the table is of another kind. */
  public static int column(Header header) {
    return header.has(VALUE) ? header.column(FIELD).orElse(-1) : -1;
  }

  /** Whether InfluxDB writes this column about the export, and not about the reading. */
  public static boolean describesExport(Header header, String name) {
    return header.has("result")
        && header.has("table")
        && EXPORT_COLUMNS.contains(name.toLowerCase(Locale.ROOT));
  }

  /** Whether it is one of the two columns that a pivot replaces. */
  public static boolean isFieldOrValue(String name) {
    return name.equalsIgnoreCase(FIELD) || name.equalsIgnoreCase(VALUE);
  }

  void observe(String field) {
    if (seen.size() < MAX_REMEMBERED) {
      seen.add(field);
    }
  }

  /** A sentence for an attribute that no field is named after, or null if there are no fields. */
  @Nullable String advice(String attribute) {
    return seen.isEmpty()
        ? null
        : "To read it from the rows of one _field, pass --column %s=FIELD, with %s."
            .formatted(
                attribute,
                seen.stream()
                    .limit(10)
                    .map(Suggestions::quote)
                    .collect(Collectors.joining(" or ")));
  }

  /** Refuses to add up what measures different things. */
  void requireOneField(String owner, String field, InputRow row, String attribute) {
    String earlier = fieldOfOwner.putIfAbsent(owner, field);
    if (earlier != null && !earlier.equals(field)) {
      throw new InvalidInputException(
          row.header().file().name(),
          row.line(),
          "%s holds the fields %s and %s; choose one with --column %s=FIELD"
              .formatted(VALUE, Suggestions.quote(earlier), Suggestions.quote(field), attribute));
    }
  }
}
