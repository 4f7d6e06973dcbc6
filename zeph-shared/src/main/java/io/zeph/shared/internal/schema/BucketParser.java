package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Reads {@code buckets} into ascending, encoded edges that cover a number's bounds. */
final class BucketParser {
  /** A line of text can make thousands of buckets, long before a record's width is known. */
  private static final int MAX_BUCKETS_IN_SCHEMA = 16 * Schema.MAX_WIDTH;

  private final boolean perValue;
  private int declared;

  /** With {@code perValue}, the narrowest width gives the maximum a bucket of its own. */
  BucketParser(boolean perValue) {
    this.perValue = perValue;
  }

  List<Long> edges(YamlValue buckets, int scale, long min, long max) {
    if (buckets.allowKeys("width", "edges").entries().size() != 1) {
      throw buckets.error("buckets needs either width or edges");
    }
    List<Long> edges =
        buckets
            .find("width")
            .map(width -> even(width, scale, min, max))
            .orElseGet(() -> listed(buckets.get("edges"), scale, min, max));
    declared += edges.size() - 1;
    if (declared > MAX_BUCKETS_IN_SCHEMA) {
      throw buckets.error("a schema has at most " + MAX_BUCKETS_IN_SCHEMA + " buckets in all");
    }
    return edges;
  }

  private List<Long> even(YamlValue value, int scale, long min, long max) {
    long width = value.units(scale, 1, AttributeParser.MAX_MAGNITUDE);
    long top = min == max || (perValue && width == 1) ? max + width : max;
    long count = (top - min + width - 1) / width;
    if (count > Schema.MAX_WIDTH) {
      throw value.error(
          "this width makes " + count + " buckets, and the limit is " + Schema.MAX_WIDTH);
    }
    return LongStream.rangeClosed(0, count)
        .map(i -> Math.min(top, min + i * width))
        .boxed()
        .toList();
  }

  private static List<Long> listed(YamlValue list, int scale, long min, long max) {
    List<Long> edges = new ArrayList<>();
    for (YamlValue item : list.items()) {
      long edge = item.units(scale, -AttributeParser.MAX_MAGNITUDE, AttributeParser.MAX_MAGNITUDE);
      if (!edges.isEmpty() && edge <= edges.get(edges.size() - 1)) {
        throw item.error("each edge must be greater than the one before");
      }
      edges.add(edge);
    }
    if (edges.size() < 2 || edges.get(0) > min || edges.get(edges.size() - 1) < max) {
      throw list.error("the edges must run from min to max, so that every value has a bucket");
    }
    return edges;
  }
}
