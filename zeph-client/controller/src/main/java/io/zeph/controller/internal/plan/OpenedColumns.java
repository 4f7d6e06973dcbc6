package io.zeph.controller.internal.plan;

import io.zeph.crypto.internal.stream.ColumnSet;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The columns that a plan opens of one version of a schema, as keys and counts are laid out.
 * Thread-safe.
 */
public final class OpenedColumns {

  /**
   * Where the counts of a column's cells are.
   *
   * @param column the one that has them
   * @param keys the columns whose keys include that one's
   * @param firstKey its offset among those keys
   * @param firstCount its offset among a request's counts
   */
  public record Counts(Column column, ColumnSet keys, int firstKey, int firstCount) {}

  private final Schema schema;
  private final List<Column> opened;
  private final ColumnSet keys;
  private final CountLayout layout;
  private final IdentityHashMap<Column, Counts> counts = new IdentityHashMap<>();

  OpenedColumns(Schema schema, List<Column> opened) {
    this.schema = schema;
    this.opened = opened;
    this.keys = keysOf(opened);
    this.layout = CountLayout.of(schema);
  }

  public ColumnSet keys() {
    return keys;
  }

  /** How many counts a record has, in all of its columns. */
  public int countsInRecord() {
    return layout.size();
  }

  /** Takes a column that the plan's map or cells hold. */
  public synchronized Counts countsOf(Column column) {
    return counts.computeIfAbsent(column, this::locate);
  }

  private Counts locate(Column column) {
    // Squares have no count of their own, and a schema has their sums too.
    Column counting =
        column.terms().contains(Term.COUNT)
            ? column
            : Column.sums(column.operands().get(0), column.by(), column.filter());
    int firstCount = layout.countsBefore(schema.columns().indexOf(counting));
    int at = opened.indexOf(counting);
    return at < 0
        ? new Counts(counting, keysOf(List.of(counting)), 0, firstCount)
        : new Counts(
            counting,
            keys,
            opened.subList(0, at).stream().mapToInt(Column::width).sum(),
            firstCount);
  }

  private ColumnSet keysOf(List<Column> columns) {
    return new ColumnSet(
        columns.stream()
            .map(column -> new ColumnSpec(column.definition(), column.width()))
            .toList(),
        schema.skipTicks());
  }
}
