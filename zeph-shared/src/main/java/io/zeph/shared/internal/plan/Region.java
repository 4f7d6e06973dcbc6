package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Predicate.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The readings that a cell takes: those that have each of some attributes, within some ranges. */
record Region(Map<String, List<Range>> ranges) {
  /** Of all the buckets of a column together. */
  static Region of(Column column) {
    Map<String, List<Range>> ranges = new HashMap<>();
    column.operands().forEach(operand -> ranges.put(operand.name(), bounds(operand)));
    Attribute by = column.by();
    if (by != null) {
      ranges.put(by.name(), bounds(by));
    }
    Predicate filter = column.filter();
    if (filter != null) {
      ranges.put(filter.attribute().name(), common(bounds(filter.attribute()), filter.ranges()));
    }
    return new Region(ranges);
  }

  static Region of(Cell cell) {
    Region region = of(cell.column());
    Attribute by = cell.column().by();
    if (by != null) {
      List<Range> buckets = cell.buckets().stream().map(bucket -> bucket(by, bucket)).toList();
      region.ranges.merge(by.name(), buckets, Region::common);
    }
    return region;
  }

  boolean isEmpty() {
    return ranges.containsValue(List.<Range>of());
  }

  boolean isWithin(Region other) {
    return other.ranges.entrySet().stream()
        .allMatch(
            each -> {
              List<Range> own = ranges.get(each.getKey());
              return own != null && common(own, each.getValue()).equals(own);
            });
  }

  boolean overlaps(Region other) {
    return ranges.entrySet().stream()
        .noneMatch(
            each ->
                common(each.getValue(), other.ranges.getOrDefault(each.getKey(), each.getValue()))
                    .isEmpty());
  }

  private static List<Range> bounds(Attribute attribute) {
    return List.of(new Range(attribute.min(), attribute.max()));
  }

  private static Range bucket(Attribute by, int bucket) {
    boolean last = bucket == by.bucketCount() - 1;
    return new Range(
        bucket == 0 ? by.min() : by.edges().get(bucket),
        last ? by.max() : by.edges().get(bucket + 1) - 1);
  }

  /** Both are ascending, and so is the result. */
  private static List<Range> common(List<Range> one, List<Range> other) {
    List<Range> both = new ArrayList<>();
    for (int i = 0, j = 0; i < one.size() && j < other.size(); ) {
      Range left = one.get(i);
      Range right = other.get(j);
      Range shared =
          new Range(Math.max(left.low(), right.low()), Math.min(left.high(), right.high()));
      if (shared.low() <= shared.high()) {
        both.add(shared);
      }
      if (left.high() <= right.high()) {
        i++;
      } else {
        j++;
      }
    }
    return both;
  }
}
