package io.zeph.shared.internal.message;

import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.util.List;

/**
 * The positions of the counts in a record's vector. Within each bucket of a column, the count comes
 * first, if there is one.
 */
public final class CountLayout {
  private final int[] widths;
  private final int[] strides;
  private final int size;

  private CountLayout(int[] widths, List<Integer> strides) {
    this.widths = widths;
    this.strides = strides.stream().mapToInt(Integer::intValue).toArray();
    this.size = countsBefore(this.strides.length);
  }

  public static CountLayout of(Schema schema) {
    return new CountLayout(
        schema.columns().stream().mapToInt(Column::width).toArray(), strides(schema));
  }

  /** It has no counts unless the epoch's device proves them. */
  public static CountLayout of(Annotation.Epoch epoch) {
    return new CountLayout(
        epoch.slots().stream().mapToInt(Annotation.Slot::width).toArray(), epoch.countStrides());
  }

  /** For each column, the distance between its counts, or 0 if it has none. */
  public static List<Integer> strides(Schema schema) {
    return schema.columns().stream()
        .map(column -> column.terms().get(0) == Term.COUNT ? column.terms().size() : 0)
        .toList();
  }

  public int size() {
    return size;
  }

  /** How many counts the columns before this one have. */
  public int countsBefore(int column) {
    int counts = 0;
    for (int i = 0; i < column; i++) {
      counts += strides[i] == 0 ? 0 : widths[i] / strides[i];
    }
    return counts;
  }

  /** Copies the counts out of a record's vector. */
  public void pick(long[] values, long[] counts) {
    int offset = 0;
    int at = 0;
    for (int column = 0; column < strides.length; column++) {
      int end = offset + widths[column];
      for (int i = offset; strides[column] > 0 && i < end; i += strides[column]) {
        counts[at++] = values[i];
      }
      offset = end;
    }
  }
}
