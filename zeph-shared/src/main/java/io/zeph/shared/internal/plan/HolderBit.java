package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A number that is 1 if a stream had a value in the cells {@code whole} but outside the cells
 * {@code parts}, and otherwise 0. Its total over a window says how many streams had one, but not
 * which.
 */
public record HolderBit(List<Cell> whole, List<Cell> parts) {
  public HolderBit {
    whole = List.copyOf(whole);
    parts = List.copyOf(parts);
  }

  /** The bit of one stream, from its count in each cell. */
  public long of(ToLongFunction<Cell> counts) {
    return sum(whole, counts) > sum(parts, counts) ? 1 : 0;
  }

  private static long sum(List<Cell> cells, ToLongFunction<Cell> counts) {
    long sum = 0;
    for (int i = 0; i < cells.size(); i++) {
      sum += counts.applyAsLong(cells.get(i));
    }
    return sum;
  }

  /** Whether it tells something about one of these attributes. */
  public boolean readsAny(Collection<String> attributes) {
    return Stream.concat(whole.stream(), parts.stream())
        .anyMatch(cell -> !Collections.disjoint(cell.column().sources(), attributes));
  }

  /** The same for the same values, however a query has merged their buckets. */
  public Bytes label() {
    return Hashes.sha256("zeph/v1/holder-bit", digest(whole), digest(parts));
  }

  private static byte[] digest(List<Cell> cells) {
    return Hashes.sha256(
            "zeph/v1/holder-bit-buckets",
            cells.stream()
                .flatMap(HolderBit::names)
                .sorted()
                .map(name -> Bytes.utf8(name).toArray())
                .toArray(byte[][]::new))
        .toArray();
  }

  private static Stream<String> names(Cell cell) {
    return cell.buckets().stream().map(bucket -> cell.columnId().hex() + "/" + bucket);
  }
}
