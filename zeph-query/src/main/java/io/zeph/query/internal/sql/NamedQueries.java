package io.zeph.query.internal.sql;

import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The queries that a FROM clause can name.
 *
 * @param bind takes one of the names
 */
public record NamedQueries(List<String> names, Function<String, Bound> bind) {
  public static final NamedQueries NONE =
      new NamedQueries(
          List.of(),
          name -> {
            throw new NoSuchElementException(name);
          });

  /** With one more, which replaces any of its name. */
  public NamedQueries with(String name, Bound query) {
    List<String> all =
        Stream.concat(names.stream().filter(each -> !each.equalsIgnoreCase(name)), Stream.of(name))
            .toList();
    return new NamedQueries(all, each -> each.equals(name) ? query : bind.apply(each));
  }
}
