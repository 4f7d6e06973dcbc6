package io.zeph.cli.internal.input.table;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names by which a header is told from the titles above it and the rows below it.
 *
 * @param id the column that names each row's owner, if there is one
 * @param times none, a time column, or a date column and a time column
 * @param values of which a header has at least one, unless there are none
 */
public record KnownColumns(@Nullable String id, List<String> times, List<String> values) {
  /** The columns that every table must have. */
  public List<String> keys() {
    return Stream.concat(Stream.ofNullable(id), times.stream()).toList();
  }

  boolean hasKeys(Header header) {
    return keys().stream().allMatch(header::has);
  }

  boolean hasValue(Header header) {
    return values.isEmpty()
        || values.stream()
            .anyMatch(name -> header.has(name) || !header.namesWithUnit(name).isEmpty());
  }

  int countIn(Header header) {
    return header.countOf(keys()) + header.countOf(values);
  }

  /** Throws unless the header has all the keys. */
  public void requireKeys(Header header) {
    for (String key : keys()) {
      if (!header.has(key)) {
        throw header.lacks(key, "", "");
      }
    }
  }
}
