package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import java.util.List;

/** A field of the rows that comes from the query. */
public sealed interface OutputField
    permits OutputField.Label, OutputField.Pseudonym, OutputField.Reading, Statistic {
  String name();

  /** The totals that must be opened for this field. */
  default List<Series> series() {
    return List.of();
  }

  /** A metadata attribute, or the stream's id. */
  record Label(String name, String attribute, boolean integer) implements OutputField {}

  /** One of the disclosure's pseudonyms. */
  record Pseudonym(String name, int index) implements OutputField {}

  /** An attribute of a single event. */
  record Reading(String name, Attribute attribute) implements OutputField {}
}
