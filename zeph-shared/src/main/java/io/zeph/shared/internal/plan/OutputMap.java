package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The mapping from a record's elements to the totals that a query decrypts: a {@link Disclosure}
 * that one party has checked against its own copy of the schema.
 */
public final class OutputMap {
  /** One word of the output: a term of a column, added up over some of its cells. */
  public record Row(Column column, Term term, List<Integer> cells) {}

  /** Consecutive elements that go to consecutive rows. Most maps are a few of these. */
  private record Run(int element, int row, int length) {}

  private final Disclosure disclosure;
  private final List<Column> columns;
  private final List<Row> rows;
  private final List<Run> runs;
  private final boolean identity;
  private final @Nullable ProvedFunction function;
  private final Set<String> sources = new LinkedHashSet<>();
  private final Map<String, List<Row>> rowsBySource = new HashMap<>();

  private OutputMap(
      Disclosure disclosure,
      List<Column> columns,
      List<Row> rows,
      @Nullable ProvedFunction function) {
    this.function = function;
    this.disclosure = disclosure;
    this.columns = List.copyOf(columns);
    this.rows = List.copyOf(rows);
    columns.forEach(column -> sources.addAll(column.sources()));
    sources.addAll(disclosure.rawAttributes());
    if (function != null) {
      sources.addAll(function.attributes());
    }
    for (Row row : rows) {
      for (String source : row.column().sources()) {
        rowsBySource.computeIfAbsent(source, unused -> new ArrayList<>()).add(row);
      }
    }
    this.runs = findRuns();
    int width = columns.stream().mapToInt(Column::width).sum();
    this.identity = disclosure.outputWidth() == width && runs.equals(List.of(new Run(0, 0, width)));
  }

  /** Accepts only rows that are disjoint, use no element twice and add up like terms. */
  public static Checked<OutputMap> resolve(Disclosure disclosure, Schema schema) {
    if (!disclosure.schema().equals(schema.name())
        || disclosure.tickMillis() != schema.tickMillis()
        || disclosure.maxEventsPerTick() != schema.maxEventsPerTick()
        || !namesOf(schema).containsAll(disclosure.rawAttributes())) {
      return Checked.refuse(Refusal.SCHEMA_MISMATCH);
    }
    if (!fitsScope(disclosure)) {
      return Checked.refuse(Refusal.INVALID_PLAN);
    }
    Invocation call = disclosure.invocation();
    if (call != null) {
      return schema
          .function(call.function())
          .map(
              found ->
                  Checked.accept(
                      new OutputMap(
                          disclosure, List.of(), List.of(), found.withOnly(call.parameters()))))
          .orElse(Checked.refuse(Refusal.SCHEMA_MISMATCH));
    }
    Map<Bytes, Column> known = new HashMap<>();
    schema.columns().forEach(column -> known.put(column.id(), column));
    List<Column> columns = new ArrayList<>();
    Set<Bytes> opened = new HashSet<>();
    List<Row> rows = new ArrayList<>();
    for (Opening opening : disclosure.openings()) {
      Column column = known.get(opening.column());
      if (column == null) {
        return Checked.refuse(Refusal.SCHEMA_MISMATCH);
      }
      if (!opened.add(opening.column()) || !addRows(column, opening, rows)) {
        return Checked.refuse(Refusal.INVALID_PLAN);
      }
      columns.add(column);
    }
    return Checked.accept(new OutputMap(disclosure, columns, rows, null));
  }

  private static Set<String> namesOf(Schema schema) {
    return schema.attributes().stream().map(Attribute::name).collect(Collectors.toSet());
  }

  private static boolean fitsScope(Disclosure disclosure) {
    boolean statistics = !disclosure.openings().isEmpty() && disclosure.rawAttributes().isEmpty();
    boolean events = disclosure.openings().isEmpty() && !disclosure.rawAttributes().isEmpty();
    if (disclosure.invocation() != null) {
      return disclosure.scope() == Disclosure.Scope.STREAM
          && disclosure.openings().isEmpty()
          && disclosure.rawAttributes().isEmpty()
          && !disclosure.noisy();
    }
    return switch (disclosure.scope()) {
      case POPULATION ->
          statistics && disclosure.pseudonyms().isEmpty() && disclosure.epsilonMicros() >= 0;
      case STREAM -> statistics && !disclosure.noisy();
      case EVENTS -> events && !disclosure.noisy();
    };
  }

  private static boolean addRows(Column column, Opening opening, List<Row> rows) {
    BitSet used = new BitSet();
    for (List<Integer> elements : opening.rows()) {
      for (int element : elements) {
        if (element < 0
            || element >= column.width()
            || used.get(element)
            || column.termOf(element) != column.termOf(elements.get(0))) {
          return false;
        }
        used.set(element);
      }
      if (elements.isEmpty()) {
        return false;
      }
      List<Integer> cells = elements.stream().map(column::cellOf).sorted().toList();
      rows.add(new Row(column, column.termOf(elements.get(0)), cells));
    }
    return !used.isEmpty();
  }

  /**
   * This map with a row behind for each cell's count. Those may read elements again, so the result
   * stays with the party that made it.
   */
  OutputMap plus(List<Cell> counted) {
    if (counted.isEmpty()) {
      return this;
    }
    List<Opening> openings = new ArrayList<>(disclosure.openings());
    List<Column> read = new ArrayList<>(columns);
    List<Row> all = new ArrayList<>(rows);
    Set<Bytes> known = new HashSet<>();
    openings.forEach(opening -> known.add(opening.column()));
    for (Cell cell : counted) {
      openings.add(new Opening(cell.columnId(), List.of(cell.countElements())));
      all.add(new Row(cell.column(), Term.COUNT, cell.buckets()));
      if (known.add(cell.columnId())) {
        read.add(cell.column());
      }
    }
    return new OutputMap(disclosure.with(openings), read, all, null);
  }

  public Disclosure disclosure() {
    return disclosure;
  }

  /** The proved function that it calls, with the query's values for its parameters. */
  public Optional<ProvedFunction> function() {
    return Optional.ofNullable(function);
  }

  /** The opened columns, in the order of the openings. */
  public List<Column> columns() {
    return columns;
  }

  public List<Row> rows() {
    return rows;
  }

  /** The rows that tell something about an attribute. */
  public List<Row> rowsOf(String attribute) {
    return Collections.unmodifiableList(rowsBySource.getOrDefault(attribute, List.of()));
  }

  /** Every attribute that the output tells something about. */
  public Set<String> sources() {
    return Collections.unmodifiableSet(sources);
  }

  /** Whether the output is just the concatenation of {@link #columns()}. */
  public boolean isIdentity() {
    return identity;
  }

  /** Maps the concatenation of {@link #columns()} and adds the result to {@code output}. */
  public void addRows(long[] values, long[] output) {
    for (Run run : runs) {
      for (int i = 0; i < run.length; i++) {
        output[run.row + i] += values[run.element + i];
      }
    }
  }

  private List<Run> findRuns() {
    List<Run> found = new ArrayList<>();
    Run last = new Run(0, 0, 0);
    Map<Bytes, Integer> offsets = new HashMap<>();
    int width = 0;
    int row = 0;
    for (Opening opening : disclosure.openings()) {
      int offset = offsets.getOrDefault(opening.column(), width);
      if (offsets.putIfAbsent(opening.column(), offset) == null) {
        width += columns.get(offsets.size() - 1).width();
      }
      for (List<Integer> elements : opening.rows()) {
        for (int element : elements) {
          if (offset + element != last.element + last.length || row != last.row + last.length) {
            found.add(last);
            last = new Run(offset + element, row, 0);
          }
          last = new Run(last.element, last.row, last.length + 1);
        }
        row++;
      }
    }
    found.add(last);
    return found;
  }
}
