package io.zeph.query.internal.result;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Chooses the cells that one row leaves out: the small ones, and then complementary ones until no
 * sum or difference of the others is made of small cells alone. Several small cells are no safer
 * than one, since the same owner can hold them all.
 */
final class Suppression {
  /** Says that the values of some cells add up to those of others. */
  record Sum(List<Integer> left, List<Integer> right) {}

  private final List<CellSize> sizes;
  private final BitSet small = new BitSet();
  private final BitSet written = new BitSet();
  private final BitSet suppressed = new BitSet();

  /** Of all cells, only those that are {@code shown} have a value in the row. */
  Suppression(List<CellSize> sizes, BitSet large, BitSet shown) {
    this.sizes = sizes;
    for (int cell = 0; cell < sizes.size(); cell++) {
      small.set(cell, !isEmpty(cell) && !large.get(cell));
      (small.get(cell) ? suppressed : written).set(cell, shown.get(cell));
    }
  }

  /** Takes the sums of each attribute. A pair's cell is in those of two. */
  BitSet of(Collection<List<Sum>> sumsByAttribute) {
    boolean changed = !small.isEmpty();
    while (changed) {
      changed = false;
      for (List<Sum> sums : sumsByAttribute) {
        changed |= suppressComplements(sums);
      }
    }
    return suppressed;
  }

  private boolean suppressComplements(List<Sum> sums) {
    List<List<Integer>> leaks = leaks(sums);
    leaks.sort(Comparator.comparing(List::size));
    for (List<Integer> cells : leaks) {
      if (cells.stream().allMatch(written::get)) {
        written.clear(cells.get(0));
        suppressed.set(cells.get(0));
      }
    }
    return !leaks.isEmpty();
  }

  /**
   * The sets of written cells, smallest cell first, that combine to small ones alone. Large cells
   * that are not written are eliminated first, so what then begins with a small cell has none.
   */
  private List<List<Integer>> leaks(List<Sum> sums) {
    List<Integer> ranked =
        sums.stream()
            .flatMap(sum -> List.of(sum.left(), sum.right()).stream().flatMap(List::stream))
            .distinct()
            .filter(cell -> !isEmpty(cell))
            .sorted(
                Comparator.<Integer, Boolean>comparing(written::get)
                    .thenComparing(cell -> small.get(cell))
                    .thenComparing(cell -> sizes.get(cell).order())
                    .thenComparing(Comparator.<Integer>reverseOrder()))
            .toList();
    NavigableMap<Integer, Integer> ranks = new TreeMap<>();
    IntStream.range(0, ranked.size()).forEach(rank -> ranks.put(ranked.get(rank), rank));
    List<NavigableMap<Integer, Long>> equations = new ArrayList<>();
    for (Sum sum : sums) {
      NavigableMap<Integer, Long> equation = new TreeMap<>();
      sum.left().stream().filter(ranks::containsKey).forEach(at -> equation.put(ranks.get(at), 1L));
      sum.right().stream()
          .filter(ranks::containsKey)
          .forEach(at -> equation.put(ranks.get(at), -1L));
      equations.add(equation);
    }
    List<List<Integer>> leaks = new ArrayList<>();
    for (NavigableMap<Integer, Long> equation : Equations.reduce(equations)) {
      List<Integer> cells = equation.keySet().stream().map(ranked::get).toList();
      List<Integer> known = cells.stream().filter(written::get).toList();
      // Small cells may add up to one written cell, which has enough holders of its own.
      if (small.get(cells.get(0)) && known.size() > 1) {
        leaks.add(known);
      }
    }
    return leaks;
  }

  private boolean isEmpty(int cell) {
    return sizes.get(cell).equals(CellSize.EMPTY);
  }
}
