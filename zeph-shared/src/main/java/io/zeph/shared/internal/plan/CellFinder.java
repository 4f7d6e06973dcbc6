package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cells of some columns, and what subtraction leaves of them. It reads nothing but the
 * columns' definitions, so all versions of a schema give the same.
 */
final class CellFinder {
  private final List<Cell> cells = new ArrayList<>();
  private final Map<Column, CellTable> tables = new HashMap<>();
  private final Map<Attribute, List<CellTable>> tablesByOperand = new LinkedHashMap<>();

  /** Takes, for each {@link #counting} column, the sets of buckets whose values are opened. */
  CellFinder(Map<Column, List<List<Integer>>> opened) {
    opened.forEach(this::addTable);
    List.copyOf(tablesByOperand.keySet()).forEach(this::addTotals);
  }

  /** The column that counts the values that another adds up, or makes a histogram of. */
  static Column counting(Column column) {
    if (column.terms().contains(Term.XY)) {
      return column;
    }
    return column.operands().isEmpty()
        ? counting(Objects.requireNonNull(column.by()), null, column.filter())
        : counting(column.operands().get(0), column.by(), column.filter());
  }

  private static Column counting(Attribute x, @Nullable Attribute by, @Nullable Predicate filter) {
    return x.type() == Attribute.Type.ENUM
        ? Column.count(x, by, filter)
        : Column.sums(x, by, filter);
  }

  List<Cell> cells() {
    return cells;
  }

  CellTable tableOf(Column column) {
    return Objects.requireNonNull(tables.get(counting(column)));
  }

  /** What is left of each table when one other is subtracted. */
  List<Remainder> ofOneTable() {
    List<Remainder> remainders = new ArrayList<>();
    tablesByOperand.forEach(
        (x, own) -> {
          for (CellTable whole : own) {
            own.stream()
                .filter(part -> !part.equals(whole))
                .forEach(part -> subtract(x, whole, List.of(part), remainders));
          }
        });
    return remainders;
  }

  /** The same for several tables at once, which exclude each other through their filters. */
  List<Remainder> ofDisjointTables() {
    List<Remainder> remainders = new ArrayList<>();
    tablesByOperand.forEach(
        (x, own) -> {
          for (List<CellTable> parts : disjointSets(own)) {
            own.stream()
                .filter(whole -> !parts.contains(whole))
                .forEach(whole -> subtract(x, whole, parts, remainders));
          }
        });
    return remainders;
  }

  private void subtract(
      Attribute x, CellTable whole, List<CellTable> parts, List<Remainder> found) {
    List<Remainder> left = whole.minus(parts, x.name());
    found.addAll(left);
    if (whole.column().by() == null && !left.isEmpty()) {
      Objects.requireNonNull(tablesByOperand.get(x)).stream()
          .flatMap(table -> Stream.ofNullable(table.column().by()))
          .distinct()
          .forEach(by -> outsideBuckets(left.get(0), by).ifPresent(found::add));
    }
  }

  /**
   * The part of a remainder that lacks an attribute. It follows from the rest if all the
   * remainder's cells are opened by that attribute's buckets too.
   */
  private Optional<Remainder> outsideBuckets(Remainder remainder, Attribute by) {
    List<Integer> whole = new ArrayList<>(remainder.whole());
    List<Integer> parts = new ArrayList<>(remainder.parts());
    return addBuckets(remainder.whole(), by, parts) && addBuckets(remainder.parts(), by, whole)
        ? Optional.of(new Remainder(remainder.attribute(), whole, parts))
        : Optional.empty();
  }

  private boolean addBuckets(List<Integer> totals, Attribute by, List<Integer> to) {
    for (int total : totals) {
      Column column = cells.get(total).column();
      CellTable table =
          column.by() == null
              ? tables.get(new Column(column.operands(), column.terms(), by, column.filter()))
              : null;
      if (table == null) {
        return false;
      }
      to.addAll(table.cells());
    }
    return true;
  }

  /** For each table, a set with it to which no other can be added. */
  private static Set<List<CellTable>> disjointSets(List<CellTable> tables) {
    Set<List<CellTable>> sets = new LinkedHashSet<>();
    for (CellTable first : tables) {
      Set<CellTable> set = new HashSet<>(Set.of(first));
      for (CellTable next : tables) {
        if (set.stream().noneMatch(next::overlaps)) {
          set.add(next);
        }
      }
      if (set.size() > 1) {
        sets.add(tables.stream().filter(set::contains).toList());
      }
    }
    return sets;
  }

  /** Buckets that are opened only together are one cell. */
  private void addTable(Column column, List<List<Integer>> opened) {
    List<List<Integer>> setsOfBucket = new ArrayList<>();
    for (int bucket = 0; bucket < column.cells(); bucket++) {
      setsOfBucket.add(new ArrayList<>());
    }
    for (int set = 0; set < opened.size(); set++) {
      for (int bucket : opened.get(set)) {
        setsOfBucket.get(bucket).add(set);
      }
    }
    Map<List<Integer>, List<Integer>> alike = new LinkedHashMap<>();
    for (int bucket = 0; bucket < column.cells(); bucket++) {
      alike.computeIfAbsent(setsOfBucket.get(bucket), unused -> new ArrayList<>()).add(bucket);
    }
    int first = cells.size();
    Bytes id = column.id();
    alike.values().forEach(buckets -> cells.add(new Cell(column, id, buckets)));
    CellTable table = new CellTable(cells, first);
    tables.put(column, table);
    column
        .operands()
        .forEach(x -> tablesByOperand.computeIfAbsent(x, unused -> new ArrayList<>()).add(table));
  }

  /**
   * Two tables of an attribute can be subtracted though neither holds the other, if each holds
   * nearly all its values. That shows in what each leaves of their total, opened or not.
   */
  private void addTotals(Attribute x) {
    Map<Optional<Predicate>, Integer> byFilter = new LinkedHashMap<>();
    for (CellTable table : Objects.requireNonNull(tablesByOperand.get(x))) {
      byFilter.merge(Optional.ofNullable(table.column().filter()), 1, Integer::sum);
    }
    Set<Column> totals = new LinkedHashSet<>();
    byFilter.forEach(
        (filter, tableCount) -> {
          if (tableCount > 1) {
            totals.add(counting(x, null, filter.orElse(null)));
          }
        });
    if (byFilter.size() > 1) {
      totals.add(Column.totals(x));
    }
    totals.stream()
        .filter(total -> !tables.containsKey(total))
        .forEach(total -> addTable(total, List.of()));
  }
}
