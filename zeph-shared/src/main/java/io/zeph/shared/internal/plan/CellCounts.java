package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Finds each cell's count in an output: among the query's own rows if it is there, or else in an
 * extra row after them.
 */
final class CellCounts {
  private record Bucket(Bytes column, int index) {}

  private final OutputMap map;
  private final Map<Bucket, Integer> countWords = new HashMap<>();

  /** The words of histograms that have all their buckets, by the column with their total. */
  private final Map<Bytes, List<Integer>> histograms = new HashMap<>();

  private final Map<Integer, List<Integer>> wordsByCell = new HashMap<>();
  private final List<Cell> addedRows = new ArrayList<>();

  CellCounts(OutputMap map, List<Cell> cells, BitSet needed) {
    this.map = map;
    int first = 0;
    for (Opening opening : map.disclosure().openings()) {
      index(opening, first);
      first += opening.rows().size();
    }
    needed.stream()
        .forEach(
            index -> {
              Cell cell = cells.get(index);
              wordsByCell.put(index, opened(cell).orElseGet(() -> add(cell)));
            });
  }

  List<Integer> wordsOf(int cell) {
    return wordsByCell.getOrDefault(cell, List.of());
  }

  /** The cells whose counts need rows of their own. */
  List<Cell> addedRows() {
    return addedRows;
  }

  private void index(Opening opening, int first) {
    List<Integer> words = new ArrayList<>();
    int buckets = 0;
    for (int word = first; word < first + opening.rows().size(); word++) {
      OutputMap.Row row = map.rows().get(word);
      if (row.term() == Term.COUNT) {
        words.add(word);
        buckets += row.cells().size();
        for (int bucket : row.cells()) {
          countWords.put(new Bucket(opening.column(), bucket), word);
        }
      }
    }
    Column column = map.rows().get(first).column();
    if (column.operands().isEmpty() && buckets == column.cells()) {
      histograms.put(CellFinder.counting(column).id(), words);
    }
  }

  private Optional<List<Integer>> opened(Cell cell) {
    List<Integer> words =
        cell.buckets().stream()
            .map(bucket -> countWords.get(new Bucket(cell.columnId(), bucket)))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    List<Integer> covered =
        words.stream().flatMap(word -> map.rows().get(word).cells().stream()).toList();
    return Set.copyOf(covered).equals(Set.copyOf(cell.buckets()))
        ? Optional.of(words)
        : Optional.ofNullable(histograms.get(cell.columnId()));
  }

  private List<Integer> add(Cell cell) {
    addedRows.add(cell);
    return List.of(map.rows().size() + addedRows.size() - 1);
  }
}
