package io.zeph.shared.internal.encoding;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.util.Arrays;
import java.util.List;

/** A column compiled into indexes and primitive arrays, for the work done on every reading. */
final class ColumnAdder {
  private static final int NONE = -1;

  private final int offset;
  private final Term[] terms;
  private final boolean countAndSum;

  /** A count and a sum without buckets or a filter, which most columns are. */
  private final boolean plain;

  private final int x;
  private final int y;
  private final int by;
  private final long[] edges;

  /** The width of every bucket but the last, or 0 if they differ. */
  private final long bucketWidth;

  private final int tested;
  private final long[] lows;
  private final long[] highs;

  ColumnAdder(Column column, int offset, List<Attribute> attributes) {
    this.offset = offset;
    terms = column.terms().toArray(Term[]::new);
    countAndSum = column.terms().equals(List.of(Term.COUNT, Term.X));
    List<Attribute> operands = column.operands();
    x = operands.isEmpty() ? NONE : attributes.indexOf(operands.get(0));
    y = operands.size() < 2 ? NONE : attributes.indexOf(operands.get(1));
    Attribute bucketed = column.by();
    by = bucketed == null ? NONE : attributes.indexOf(bucketed);
    edges =
        bucketed == null
            ? new long[0]
            : bucketed.edges().stream().mapToLong(Long::longValue).toArray();
    bucketWidth = commonWidth(edges);
    Predicate filter = column.filter();
    tested = filter == null ? NONE : attributes.indexOf(filter.attribute());
    List<Predicate.Range> ranges = filter == null ? List.of() : filter.ranges();
    lows = ranges.stream().mapToLong(Predicate.Range::low).toArray();
    highs = ranges.stream().mapToLong(Predicate.Range::high).toArray();
    plain = countAndSum && by == NONE && tested == NONE;
  }

  void add(EncodedReading reading, long[] vector) {
    if (!plain) {
      addToCell(reading, vector);
    } else if (reading.isPresent(x)) {
      vector[offset]++;
      vector[offset + 1] += reading.value(x);
    }
  }

  private void addToCell(EncodedReading reading, long[] vector) {
    if (lacks(reading, x) || lacks(reading, y) || lacks(reading, by) || !passes(reading)) {
      return;
    }
    int at = by == NONE ? offset : offset + bucket(reading.value(by)) * terms.length;
    long first = x == NONE ? 0 : reading.value(x);
    if (countAndSum) {
      vector[at]++;
      vector[at + 1] += first;
      return;
    }
    long second = y == NONE ? 0 : reading.value(y);
    for (int i = 0; i < terms.length; i++) {
      vector[at + i] += terms[i].of(first, second);
    }
  }

  private static boolean lacks(EncodedReading reading, int index) {
    return index != NONE && !reading.isPresent(index);
  }

  private boolean passes(EncodedReading reading) {
    if (tested == NONE) {
      return true;
    }
    long value = reading.value(tested);
    for (int i = 0; i < lows.length; i++) {
      if (lows[i] <= value && value <= highs[i]) {
        return reading.isPresent(tested);
      }
    }
    return false;
  }

  private int bucket(long value) {
    int last = edges.length - 2;
    if (bucketWidth != 0) {
      return (int) Math.min(last, (value - edges[0]) / bucketWidth);
    }
    int found = Arrays.binarySearch(edges, value);
    return Math.min(last, found >= 0 ? found : -found - 2);
  }

  private static long commonWidth(long[] edges) {
    long width = edges.length < 2 ? 0 : edges[1] - edges[0];
    for (int i = 2; i < edges.length - 1; i++) {
      if (edges[i] - edges[i - 1] != width) {
        return 0;
      }
    }
    return width;
  }
}
