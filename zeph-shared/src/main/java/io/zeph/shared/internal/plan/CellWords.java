package io.zeph.shared.internal.plan;

import java.util.List;

/**
 * The extra numbers that an exact population plan decrypts after the query's own totals, so that
 * small cells can be suppressed. Controllers check it against their own {@link Cells}; trustees
 * have no schema, and only mask those numbers.
 *
 * @param threshold the fewest holders with which a cell's values are written
 * @param heldByAll the attributes that a stream cannot take part without
 * @param counts the words for counts that the query itself does not open
 * @param bits the words for holder bits, which come last
 */
public record CellWords(int threshold, List<String> heldByAll, int counts, int bits) {
  /** The threshold, unless owners ask for fewer {@code clients}. */
  public static final int THRESHOLD = 10;

  /** Of each kind, so that a token fits a message. */
  static final int MAX_WORDS = 1 << 15;

  public CellWords {
    if (threshold < 1 || counts < 0 || counts > MAX_WORDS || bits < 1 || bits > MAX_WORDS) {
      throw new IllegalArgumentException("cells need a threshold, and a bounded number of words");
    }
    heldByAll = List.copyOf(heldByAll);
  }
}
