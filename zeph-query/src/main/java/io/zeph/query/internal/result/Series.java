package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.List;

/**
 * Totals that a statistic needs: one term of a column, such as its sum, for each of some ranges of
 * buckets.
 *
 * @param cuts where the cells are divided, from 0 to their number; two neighbours enclose one total
 */
public record Series(Column column, Term term, List<Integer> cuts) {
  public Series {
    cuts = List.copyOf(cuts);
  }

  public int size() {
    return cuts.size() - 1;
  }

  /** The decimal places that the encoded totals have. */
  int scale() {
    return column.scale(term);
  }

  /** What is added up, in words. */
  public static String describe(Column column, Term term) {
    return switch (term) {
      case COUNT -> "the count";
      case X -> "the sum of " + nameOf(column, 0);
      case Y -> "the sum of " + nameOf(column, 1);
      case XX -> "the sum of squares of " + nameOf(column, 0);
      case YY -> "the sum of squares of " + nameOf(column, 1);
      case XY -> "the sum of " + nameOf(column, 0) + " times " + nameOf(column, 1);
    };
  }

  private static String nameOf(Column column, int operand) {
    return column.operands().get(operand).name();
  }
}
