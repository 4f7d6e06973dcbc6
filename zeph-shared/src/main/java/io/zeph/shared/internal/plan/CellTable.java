package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** The cells of one column. Each of the column's buckets belongs to one of them. */
final class CellTable {
  private final Column column;
  private final Region region;
  private final int[] cellOfBucket;

  /** By the cell's index. Cells that no reading can reach are left out. */
  private final Map<Integer, Region> regions = new LinkedHashMap<>();

  /** Takes the plan's cells from {@code first} on. */
  CellTable(List<Cell> cells, int first) {
    column = cells.get(first).column();
    region = Region.of(column);
    cellOfBucket = new int[column.cells()];
    for (int index = first; index < cells.size(); index++) {
      for (int bucket : cells.get(index).buckets()) {
        cellOfBucket[bucket] = index;
      }
      Region own = Region.of(cells.get(index));
      if (!own.isEmpty()) {
        regions.put(index, own);
      }
    }
  }

  Column column() {
    return column;
  }

  Set<Integer> cells() {
    return regions.keySet();
  }

  int cellOf(int bucket) {
    return cellOfBucket[bucket];
  }

  boolean overlaps(CellTable other) {
    return region.overlaps(other.region);
  }

  /**
   * Subtracts the cells of disjoint tables that lie within this one, each from the fewest cells
   * that hold it. Parts that meet in a cell are subtracted together.
   */
  List<Remainder> minus(List<CellTable> others, String attribute) {
    Map<List<Range>, List<Integer>> partsByValues = new LinkedHashMap<>();
    Attribute by = column.by();
    for (CellTable other : others) {
      other.regions.forEach(
          (index, part) -> {
            if (part.isWithin(region)) {
              List<Range> values = by == null ? List.of() : part.ranges().get(by.name());
              partsByValues.computeIfAbsent(values, unused -> new ArrayList<>()).add(index);
            }
          });
    }
    Map<Integer, Integer> joined = new HashMap<>();
    Map<List<Range>, SortedSet<Integer>> holding = new LinkedHashMap<>();
    for (List<Range> values : partsByValues.keySet()) {
      SortedSet<Integer> cells = cellsWith(values);
      holding.put(values, cells);
      int root = rootOf(cells.first(), joined);
      cells.forEach(cell -> joined.put(rootOf(cell, joined), root));
    }
    Map<Integer, SortedSet<Integer>> wholes = new LinkedHashMap<>();
    Map<Integer, List<Integer>> parts = new HashMap<>();
    holding.forEach(
        (values, cells) -> {
          int root = rootOf(cells.first(), joined);
          wholes.computeIfAbsent(root, unused -> new TreeSet<>()).addAll(cells);
          parts
              .computeIfAbsent(root, unused -> new ArrayList<>())
              .addAll(Objects.requireNonNull(partsByValues.get(values)));
        });
    List<Remainder> remainders = new ArrayList<>();
    wholes.forEach(
        (root, whole) ->
            remainders.add(
                new Remainder(
                    attribute, List.copyOf(whole), Objects.requireNonNull(parts.get(root)))));
    return remainders;
  }

  private SortedSet<Integer> cellsWith(List<Range> values) {
    SortedSet<Integer> cells = new TreeSet<>();
    Attribute by = column.by();
    if (by == null) {
      cells.add(cellOf(0));
      return cells;
    }
    for (Range range : values) {
      int last = bucketOf(by, range.high());
      for (int bucket = bucketOf(by, range.low()); bucket <= last; bucket++) {
        cells.add(cellOf(bucket));
      }
    }
    return cells;
  }

  private static int bucketOf(Attribute by, long value) {
    int found = Collections.binarySearch(by.edges(), value);
    return Math.max(0, Math.min(by.bucketCount() - 1, found >= 0 ? found : -found - 2));
  }

  private static int rootOf(int cell, Map<Integer, Integer> joined) {
    int root = cell;
    for (int next; (next = joined.getOrDefault(root, root)) != root; ) {
      root = next;
    }
    joined.put(cell, root);
    return root;
  }
}
