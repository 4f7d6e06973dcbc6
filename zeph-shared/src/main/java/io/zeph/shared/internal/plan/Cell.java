package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.List;

/**
 * The values of one attribute or pair, within some buckets and a filter if its column has those.
 *
 * @param column the one that counts these values
 */
public record Cell(Column column, Bytes columnId, List<Integer> buckets) {
  public Cell {
    buckets = List.copyOf(buckets);
  }

  /** The elements of the column that add up to this cell's count. */
  public List<Integer> countElements() {
    return buckets.stream().map(bucket -> column.element(bucket, Term.COUNT)).toList();
  }
}
