package io.zeph.party.internal.ledger;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table whose rows must outlast a restore, and so are written to the journal. That is every table
 * that is not {@linkplain TableSet#local local}.
 *
 * @param key the positions of the primary key's columns
 */
public record LedgerTable(String name, List<String> columns, List<Integer> key) {
  /** The settings that describe one copy of a ledger. */
  private static final List<String> LOCAL_SETTINGS =
      List.of(Ledger.WRITER, Ledger.SCRUB, Backups.MARK, Backups.TIME);

  private record Column(String table, String name, boolean inKey) {}

  /** The journalled tables of a ledger, by name. */
  static Map<String, LedgerTable> allIn(SqliteFile database, LedgerLayout layout) {
    Map<String, List<Column>> found =
        database
            .query(
                """
                SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
                WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY c.cid\
                """,
                row -> new Column(row.getString(1), row.getString(2), row.getBoolean(3)))
            .stream()
            .filter(column -> !layout.isLocal(column.table()))
            .collect(Collectors.groupingBy(Column::table));
    Map<String, LedgerTable> tables = new TreeMap<>();
    found.forEach(
        (name, columns) -> {
          List<Integer> key =
              IntStream.range(0, columns.size())
                  .filter(i -> columns.get(i).inKey())
                  .boxed()
                  .toList();
          if (key.isEmpty()) {
            throw new LedgerException(
                "the table " + name + " of " + database.name() + " has no primary key", null);
          }
          tables.put(name, new LedgerTable(name, columns.stream().map(Column::name).toList(), key));
        });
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
