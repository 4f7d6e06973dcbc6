package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The {@link Cell}s of an exact population plan, which each party derives from its own schema, and
 * the extra numbers that tell which cells have too few owners. Those follow the query's own totals:
 * first any counts that the query lacks, then a {@link HolderBit} for each cell and {@link
 * Remainder}.
 *
 * <p>Remainders are numbered after the cells.
 */
public final class Cells {
  private static final int NONE = -1;

  private final List<String> heldByAll;
  private final CellFinder finder;
  private final List<Cell> cells;
  private final List<Remainder> remainders;
  private final BitSet alwaysHeld = new BitSet();
  private final List<HolderBit> bits = new ArrayList<>();
  private final int[] bitOf;
  private final CellCounts counts;
  private final OutputMap counted;

  /** Takes the attributes that a stream cannot take part without. */
  public Cells(OutputMap map, List<String> heldByAll) {
    this.heldByAll = List.copyOf(heldByAll);
    finder = new CellFinder(valuesOpenedBy(map));
    cells = List.copyOf(finder.cells());
    Set<Remainder> found = new LinkedHashSet<>(finder.ofOneTable());
    found.addAll(finder.ofDisjointTables());
    remainders = List.copyOf(found);

    Set<String> held = Set.copyOf(heldByAll);
    bitOf = new int[cells.size() + remainders.size()];
    BitSet needCounts = new BitSet();
    for (int index = 0; index < cells.size(); index++) {
      alwaysHeld.set(index, isAlwaysHeld(cells.get(index), held));
      needCounts.set(index, !alwaysHeld.get(index));
      bitOf[index] = alwaysHeld.get(index) ? NONE : add(bitOf(cells.get(index)));
    }
    for (int index = 0; index < remainders.size(); index++) {
      Remainder remainder = remainders.get(index);
      remainder.whole().forEach(needCounts::set);
      remainder.parts().forEach(needCounts::set);
      bitOf[cells.size() + index] = add(bitOf(remainder, cells));
    }
    counts = new CellCounts(map, cells, needCounts);
    counted = map.plus(counts.addedRows());
  }

  /** As a party with this version of the schema finds them. */
  public static Cells of(OutputMap map, Schema schema) {
    return new Cells(map, heldByAll(map.sources(), schema));
  }

  /**
   * The cells of a plan that has words for them, if those are the right ones. The plan says which
   * attributes are optional, since versions that 0.1.0 registered can differ in that.
   */
  public static Checked<Cells> resolve(OutputMap map, Schema schema, CellWords words) {
    if (schema.idlePresent() && !words.heldByAll().isEmpty()) {
      return Checked.refuse(Refusal.SCHEMA_MISMATCH);
    }
    Cells own = new Cells(map, words.heldByAll());
    return own.fit(words) ? Checked.accept(own) : Checked.refuse(Refusal.INVALID_PLAN);
  }

  /**
   * By their labels, the bits that a party can give before it knows the query: those of each whole
   * column and single bucket, and of what one column leaves of another.
   */
  public static Map<Bytes, HolderBit> foreseenBits(
      Collection<Column> columns, List<String> heldByAll) {
    Map<Column, List<List<Integer>>> opened = new LinkedHashMap<>();

    for (Column column : columns) {

      if (column.operands().isEmpty() || !column.terms().equals(List.of(Term.COUNT))) {
        Column counting = CellFinder.counting(column);
        opened.put(counting, IntStream.range(0, counting.cells()).mapToObj(List::of).toList());
      }
    }
    CellFinder finder = new CellFinder(opened);
    Set<String> held = Set.copyOf(heldByAll);
    List<HolderBit> bits = new ArrayList<>();
    finder.cells().stream()
        .filter(cell -> !isAlwaysHeld(cell, held))
        .forEach(cell -> bits.add(bitOf(cell)));
    finder.ofOneTable().forEach(remainder -> bits.add(bitOf(remainder, finder.cells())));
    Map<Bytes, HolderBit> byLabel = new LinkedHashMap<>();
    bits.forEach(bit -> byLabel.putIfAbsent(bit.label(), bit));
    return byLabel;
  }

  /** What a plan says of these cells, unless none can be small. */
  public Optional<CellWords> words(int clients) {
    int threshold = Math.min(CellWords.THRESHOLD, clients);
    return bits.isEmpty() || threshold < 1
        ? Optional.empty()
        : Optional.of(new CellWords(threshold, heldByAll, counts.addedRows().size(), bits.size()));
  }

  public boolean fit(CellWords words) {
    return words(words.threshold()).equals(Optional.of(words));
  }

  public List<Cell> cells() {
    return cells;
  }

  public List<Remainder> remainders() {
    return remainders;
  }

  /** In the order of their words. */
  public List<HolderBit> bits() {
    return Collections.unmodifiableList(bits);
  }

  /** The query's rows, and behind them the counts that they lack. */
  public OutputMap counted() {
    return counted;
  }

  /** The words of an output that has those for cells. */
  public int outputWidth() {
    return counted.disclosure().outputWidth() + bits.size();
  }

  /** For each bucket of a column whose values are opened, the cell that it tells of. */
  public int[] ofBuckets(Column column) {
    CellTable table = finder.tableOf(column);
    return IntStream.range(0, column.cells())
        .map(bucket -> table.cellOf(column.operands().isEmpty() ? 0 : bucket))
        .toArray();
  }

  /** Whether every contributor has a value in a cell. */
  public boolean isAlwaysHeld(int cell) {
    return alwaysHeld.get(cell);
  }

  /** The words that add up to a cell's count; none if nothing depends on it. */
  public List<Integer> countWords(int cell) {
    return counts.wordsOf(cell);
  }

  /** The word with the total of a cell's or a remainder's bits, or -1. */
  public int bitWord(int index) {
    return bitOf[index] == NONE ? NONE : counted.rows().size() + bitOf[index];
  }

  /** Beyond the limit on words, a cell gets no holder bit and is judged by its count alone. */
  private int add(HolderBit bit) {
    if (bits.size() == CellWords.MAX_WORDS) {
      return NONE;
    }
    bits.add(bit);
    return bits.size() - 1;
  }

  private static HolderBit bitOf(Cell cell) {
    return new HolderBit(List.of(cell), List.of());
  }

  private static HolderBit bitOf(Remainder remainder, List<Cell> cells) {
    return new HolderBit(
        remainder.whole().stream().map(cells::get).toList(),
        remainder.parts().stream().map(cells::get).toList());
  }

  private static boolean isAlwaysHeld(Cell cell, Set<String> held) {
    Column column = cell.column();
    return column.by() == null && column.filter() == null && held.containsAll(column.sources());
  }

  /** With {@code idle: present} there are none, since a stream takes part without any reading. */
  public static List<String> heldByAll(Set<String> sources, Schema schema) {
    return schema.attributes().stream()
        .filter(attribute -> !schema.idlePresent() && !attribute.optional())
        .map(Attribute::name)
        .filter(sources::contains)
        .toList();
  }

  /**
   * A count shows no value, unless it is a histogram's. But counts by bucket under a filter show
   * which buckets lie within the filter, and so what else can be subtracted.
   */
  private static Map<Column, List<List<Integer>>> valuesOpenedBy(OutputMap map) {
    if (!map.disclosure().isExactPopulation()) {
      return Map.of();
    }
    Map<Column, List<List<Integer>>> opened =
        bucketsOf(map, row -> row.term() != Term.COUNT || row.column().operands().isEmpty());
    Set<Attribute> operands = new HashSet<>();
    opened.keySet().forEach(column -> operands.addAll(column.operands()));
    bucketsOf(map, row -> row.column().by() != null && row.column().filter() != null)
        .forEach(
            (column, buckets) -> {
              if (operands.containsAll(column.operands())) {
                opened.putIfAbsent(column, buckets);
              }
            });
    return opened;
  }

  private static Map<Column, List<List<Integer>>> bucketsOf(
      OutputMap map, Predicate<OutputMap.Row> test) {
    Map<Column, List<List<Integer>>> buckets = new LinkedHashMap<>();
    // A column's hash covers all its edges, which is too much to take for each row.
    IdentityHashMap<Column, List<List<Integer>>> sameList = new IdentityHashMap<>();
    for (OutputMap.Row row : map.rows()) {
      if (test.test(row)) {
        sameList
            .computeIfAbsent(
                row.column(),
                column ->
                    buckets.computeIfAbsent(
                        CellFinder.counting(column), unused -> new ArrayList<>()))
            .add(row.column().operands().isEmpty() ? List.of(0) : row.cells());
      }
    }
    return buckets;
  }
}
