package io.zeph.party.internal.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table's shape. The rows of each that is not {@linkplain TableSet#local local} must outlast a
 * restore, and so are written to the journal.
 *
 * @param key the positions of the primary key's columns
 */
public record LedgerTable(String name, List<String> columns, List<Integer> key) {
  /** The settings that describe one copy of a ledger. */
  private static final List<String> LOCAL_SETTINGS =
      List.of(Ledger.WRITER, Ledger.SCRUB, Backups.MARK, Backups.TIME);

  record Column(String table, String name, boolean inKey) {
    static Column read(ResultSet row) throws SQLException {
      return new Column(row.getString(1), row.getString(2), row.getBoolean(3));
    }
  }

  /** Takes each table's columns in their order. */
  static List<LedgerTable> of(List<Column> all) {
    List<LedgerTable> tables = new ArrayList<>();
    all.stream()
        .collect(Collectors.groupingBy(Column::table, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, columns) ->
                tables.add(
                    new LedgerTable(
                        name,
                        columns.stream().map(Column::name).toList(),
                        IntStream.range(0, columns.size())
                            .filter(i -> columns.get(i).inKey())
                            .boxed()
                            .toList())));
    return tables;
  }

  /** The journalled tables of a ledger, by name. */
  static Map<String, LedgerTable> allIn(Engine engine, LedgerLayout layout) {
    Map<String, LedgerTable> tables = new TreeMap<>();
    for (LedgerTable table : engine.tables()) {
      if (layout.isLocal(table.name())) {
        continue;
      }
      if (table.key().isEmpty()) {
        throw new LedgerException(
            "the table " + table.name() + " of " + engine.name() + " has no primary key", null);
      }
      tables.put(table.name(), table);
    }
    return Collections.unmodifiableMap(tables);
  }

  /** SQL that tells whether a row is journalled. */
  public String isJournalled(String row) {
    if (name.equals(LedgerOutbox.TABLE)) {
      // Replies matter only while their window is open.
      return row + ".topic LIKE '%.records'";
    }
    return name.equals("setting")
        ? row + ".name NOT IN ('" + String.join("', '", LOCAL_SETTINGS) + "')"
        : "TRUE";
  }
}
