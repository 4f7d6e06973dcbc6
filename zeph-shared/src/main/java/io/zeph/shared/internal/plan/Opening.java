package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import java.util.List;

/**
 * The totals that a query takes from one column. Each row lists the column's elements that are
 * added into one total.
 */
public record Opening(Bytes column, List<List<Integer>> rows) {
  public Opening {
    rows = rows.stream().map(List::copyOf).toList();
  }

  public boolean fitsWidth(int width) {
    for (List<Integer> row : rows) {
      for (int element : row) {
        if (element < 0 || element >= width) {
          return false;
        }
      }
    }
    return true;
  }

  /** Adds the rows of the column at {@code values[offset]} to {@code output} from {@code at}. */
  public void addRows(long[] values, int offset, long[] output, int at) {
    for (int row = 0; row < rows.size(); row++) {
      for (int element : rows.get(row)) {
        output[at + row] += values[offset + element];
      }
    }
  }
}
