package io.zeph.server.internal.result;

import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.List;

/**
 * Totals that a statistic needs: one term of a column, over runs of its cells.
 *
 * @param borders ascending from 0 to the number of cells; each two neighbours enclose one total
 */
public record Series(Column column, Term term, List<Integer> borders) {
  public Series {
    borders = List.copyOf(borders);
  }

  public int size() {
    return borders.size() - 1;
  }

  /** The decimal places that the encoded totals have. */
  int scale() {
    return switch (term) {
      case COUNT -> 0;
      case X -> scaleOf(0);
      case Y -> scaleOf(1);
      case XX -> 2 * scaleOf(0);
      case YY -> 2 * scaleOf(1);
      case XY -> scaleOf(0) + scaleOf(1);
    };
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

  private int scaleOf(int operand) {
    return column.operands().get(operand).scale();
  }

  private static String nameOf(Column column, int operand) {
    return column.operands().get(operand).name();
  }
}
