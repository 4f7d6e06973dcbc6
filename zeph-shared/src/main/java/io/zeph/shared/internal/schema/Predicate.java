package io.zeph.shared.internal.schema;

import java.util.List;

/**
 * A named test of one attribute, fixed in the schema. It is false for a missing value.
 *
 * @param ranges the encoded values that pass: ascending, and neither overlapping nor adjacent
 */
public record Predicate(String name, Attribute attribute, List<Range> ranges) {
  /** Encoded values from {@code low} to {@code high}, both included. */
  public record Range(long low, long high) {}

  public Predicate {
    ranges = List.copyOf(ranges);
  }

  public boolean test(long encoded) {
    for (int i = 0; i < ranges.size(); i++) {
      if (ranges.get(i).low() <= encoded && encoded <= ranges.get(i).high()) {
        return true;
      }
    }
    return false;
  }

  String definition() {
    StringBuilder text = new StringBuilder(attribute.definition());
    ranges.forEach(range -> text.append(" in ").append(range.low() + ".." + range.high()));
    return text.toString();
  }
}
