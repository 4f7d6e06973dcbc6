package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A field of the rows that comes from the query. */
public sealed interface OutputField
    permits OutputField.Label,
        OutputField.Pseudonym,
        OutputField.Reading,
        OutputField.WindowBound,
        OutputField.Proved,
        Statistic,
        Computed,
        Aggregate {
  String name();

  /** The totals that must be opened for this field. */
  default List<Series> series() {
    return List.of();
  }

  /** A metadata attribute, or the stream's id. */
  record Label(String name, String attribute, boolean integer) implements OutputField {
    public @Nullable Object valueIn(Map<String, String> labels) {
      String text = labels.get(attribute);
      if (text == null || !integer) {
        return text;
      }
      try {
        return Long.valueOf(text);
      } catch (NumberFormatException e) {
        return null;
      }
    }
  }

  /** One of the disclosure's pseudonyms. */
  record Pseudonym(String name, int index) implements OutputField {}

  /** One of a proved function's outputs. */
  record Proved(String name, int index) implements OutputField {}

  /** An attribute of a single event. */
  record Reading(String name, Attribute attribute) implements OutputField {}

  /** The start or the end of the window, in epoch milliseconds. It is only ever an input. */
  record WindowBound(String name, boolean end) implements OutputField {}

  /** All that some fields and HAVING read: in place of an expression, its inputs. */
  static List<OutputField> sources(List<OutputField> outputs, @Nullable Having having) {
    return Stream.concat(outputs.stream(), Stream.ofNullable(having).map(Having::condition))
        .flatMap(
            field ->
                field instanceof Computed computed ? computed.inputs().stream() : Stream.of(field))
        .toList();
  }
}
