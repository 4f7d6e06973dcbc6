package io.zeph.query.internal.result;

import java.util.List;

/** The number of readings in a cell, which is unknown if the plan did not decrypt that count. */
record CellSize(long count, boolean known) {
  static final CellSize EMPTY = new CellSize(0, true);

  static CellSize of(List<Integer> countWords, long[] words) {
    return countWords.isEmpty() || countWords.stream().anyMatch(word -> word >= words.length)
        ? new CellSize(0, false)
        : new CellSize(countWords.stream().mapToLong(word -> words[word]).sum(), true);
  }

  CellSize plus(CellSize other) {
    return new CellSize(count + other.count, known && other.known);
  }

  CellSize minus(CellSize other) {
    return new CellSize(count - other.count, known && other.known);
  }

  boolean reaches(long readings) {
    return known && count >= readings;
  }

  /** Puts an unknown count behind all others. */
  long order() {
    return known ? count : Long.MAX_VALUE;
  }
}
