package io.zeph.party.internal.ledger;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table whose rows must outlast a restore, and so are journalled. That is every table but those
 * in {@link PartyTables#LOCAL}. A row belongs to the owner that its column {@code owner} or {@code
 * stream} names: it is encrypted under that owner's key, and erased with that owner.
 *
 * @param key the positions of the primary key's columns
 */
public record LedgerTable(String name, List<String> columns, List<Integer> key) {
  public static final String OWNER = "owner";
  private static final String STREAM = "stream";

  private record Column(String table, String name, boolean inKey) {}

  /** The journalled tables of a ledger, by name. */
  static Map<String, LedgerTable> allIn(Database database) {
    Map<String, List<Column>> found =
        database
            .query(
                """
                SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
                WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY c.cid\
                """,
                row -> new Column(row.getString(1), row.getString(2), row.getBoolean(3)))
            .stream()
            .filter(column -> !PartyTables.LOCAL.contains(column.table()))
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

  /** Deletes all rows of an owner. */
  public static void erase(Ledger ledger, String owner) {
    for (LedgerTable table : ledger.tables().values()) {
      if (table.name.equals(STREAM)) {
        continue;
      }
      if (table.columns.contains(OWNER)) {
        ledger.update("DELETE FROM " + table.name + " WHERE owner = ?", owner);
      } else if (table.columns.contains(STREAM)) {
        ledger.update(
            "DELETE FROM "
                + table.name
                + " WHERE stream IN (SELECT name FROM stream WHERE owner = ?)",
            owner);
      }
    }
    ledger.update(
        "DELETE FROM rejection WHERE stream IN (SELECT name FROM stream WHERE owner = ?)", owner);
    ledger.update("DELETE FROM stream WHERE owner = ?", owner);
    ledger.update("DELETE FROM owner WHERE name = ?", owner);
  }

  /** SQL for the key id of the owner of a trigger's row, which is null if it has none. */
  public String keyIdOf(String row) {
    if (name.equals(OWNER)) {
      return row + ".key_id";
    }
    if (columns.contains(OWNER)) {
      return "(SELECT key_id FROM owner WHERE name = %s.owner)".formatted(row);
    }
    String stream = name.equals(LedgerOutbox.TABLE) ? "record_key" : STREAM;
    return columns.contains(stream)
        ? "(SELECT key_id FROM stream s JOIN owner o ON o.name = s.owner WHERE s.name = %s.%s)"
            .formatted(row, stream)
        : "NULL";
  }

  /** SQL that tells whether a row is journalled. */
  public String isJournalled(String row) {
    if (name.equals(LedgerOutbox.TABLE)) {
      // Replies matter only while their window is open.
      return row + ".topic LIKE '%.records'";
    }
    return name.equals("setting")
        ? row + ".name NOT IN ('" + String.join("', '", PartyTables.LOCAL_SETTINGS) + "')"
        : "TRUE";
  }
}
