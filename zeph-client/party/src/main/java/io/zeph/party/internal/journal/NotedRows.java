package io.zeph.party.internal.journal;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.LedgerTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The connection's temporary table {@code noted}, and the triggers that copy each written row into
 * it. Its columns are {@code table_name}, {@code gone}, {@code key_id}, and then slots for cells.
 * In SQLite a slot takes any type, so all tables share them. In PostgreSQL each table has its own.
 */
final class NotedRows {
  private static final int FIRST_SLOT_COLUMN = 4;

  private final Ledger ledger;
  private final Tenants tenants;
  private final Collection<LedgerTable> tables;
  private final Map<String, Integer> firstSlots = new HashMap<>();

  /** Installs them, unless the connection has them. */
  NotedRows(Ledger ledger, Tenants tenants) {
    this.ledger = ledger;
    this.tenants = tenants;
    this.tables = ledger.tables().values();
    int next = 0;
    for (LedgerTable table : tables) {
      firstSlots.put(table.name(), next);
      next += ledger.isInPostgres() ? table.columns().size() : 0;
    }
    if (ledger.isInPostgres()) {
      installInPostgres();
    } else {
      installInSqlite();
    }
  }

  /** Where a table's cells start in a row of {@code noted}. */
  int firstColumnOf(String table) {
    return FIRST_SLOT_COLUMN + Objects.requireNonNull(firstSlots.get(table));
  }

  private void installInSqlite() {
    if (ledger.exists("SELECT 1 FROM sqlite_temp_schema LIMIT 1")) {
      return;
    }
    int widest = tables.stream().mapToInt(table -> table.columns().size()).max().orElseThrow();
    ledger.update("CREATE TEMP TABLE noted (table_name, gone, key_id, " + slots(0, widest) + ")");
    for (LedgerTable table : tables) {
      for (Event event : eventsOf(table)) {
        ledger.update(
            "CREATE TEMP TRIGGER %1$s_%2$s AFTER %2$s ON main.%1$s WHEN %3$s BEGIN %4$s END"
                .formatted(table.name(), event.name(), event.condition(), event.notes()));
      }
    }
  }

  /** Triggers cannot be temporary here, so they do nothing for a connection without the table. */
  private void installInPostgres() {
    if (ledger.exists("SELECT 1 WHERE to_regclass('pg_temp.noted') IS NOT NULL")) {
      return;
    }
    List<String> typedSlots = new ArrayList<>();
    for (LedgerTable table : tables) {
      for (String column : table.columns()) {
        typedSlots.add(
            "(NULL::\"%s\").%s AS c%d".formatted(table.name(), column, typedSlots.size()));
      }
    }
    ledger.update(
        "CREATE TEMP TABLE noted ON COMMIT DELETE ROWS AS SELECT '' AS table_name, TRUE AS gone, '' AS key_id, %s WITH NO DATA"
            .formatted(String.join(", ", typedSlots)));
    ledger.update("ALTER TABLE noted ADD rowid bigint GENERATED ALWAYS AS IDENTITY");
    for (LedgerTable table : tables) {
      String cases =
          eventsOf(table).stream()
              .map(
                  event ->
                      " ELSIF TG_OP = '%s' AND %s THEN %s"
                          .formatted(event.name(), event.condition(), event.notes()))
              .collect(Collectors.joining());
      ledger.update(
          """
          CREATE OR REPLACE FUNCTION note_%s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF to_regclass('pg_temp.noted') IS NULL THEN NULL; %s END IF; RETURN NULL;
          END $$\
          """
              .formatted(table.name(), cases));
      ledger.update(
          "CREATE OR REPLACE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW EXECUTE FUNCTION note_%1$s()"
              .formatted(table.name()));
    }
  }

  private record Event(String name, String condition, String notes) {}

  private List<Event> eventsOf(LedgerTable table) {
    List<Event> events = new ArrayList<>();
    events.add(new Event("INSERT", table.isJournalled("NEW"), note(table, "NEW")));
    events.add(
        new Event("UPDATE", table.isJournalled("NEW"), note(table, "OLD") + note(table, "NEW")));
    // A delivery needs no journal entry of its own: the next entry names the oldest undelivered
    // message.
    if (!table.name().equals(LedgerOutbox.TABLE)) {
      events.add(new Event("DELETE", table.isJournalled("OLD"), note(table, "OLD")));
    }
    return events;
  }

  private String note(LedgerTable table, String row) {
    return "INSERT INTO noted (table_name, gone, key_id, %s) VALUES ('%s', %s, %s, %s);"
        .formatted(
            slots(firstColumnOf(table.name()) - FIRST_SLOT_COLUMN, table.columns().size()),
            table.name(),
            row.equals("OLD"),
            tenants.keyIdOf(table, row),
            table.columns().stream()
                .map(column -> row + "." + column)
                .collect(Collectors.joining(", ")));
  }

  private static String slots(int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(i -> "c" + i)
        .collect(Collectors.joining(", "));
  }
}
