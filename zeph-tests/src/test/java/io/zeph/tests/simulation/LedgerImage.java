package io.zeph.tests.simulation;

import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All rows of a ledger. It stands in for a copy of the file, which would cost a disk's time. */
record LedgerImage(Map<String, List<Object[]>> tables) {
  static LedgerImage of(Ledger ledger) {
    Map<String, List<Object[]>> tables = new LinkedHashMap<>();
    String names =
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    for (String table : ledger.query(names, row -> row.getString(1))) {
      tables.put(
          table,
          ledger.query(
              "SELECT * FROM " + table,
              row -> {
                Object[] values = new Object[row.getMetaData().getColumnCount()];
                for (int i = 0; i < values.length; i++) {
                  values[i] = row.getObject(i + 1);
                }
                return values;
              }));
    }
    return new LedgerImage(tables);
  }

  /** Replaces all that a database holds. A backup carries the mark that {@link Backups} sets. */
  Ledger writeTo(Database database, boolean asBackup) {
    Ledger ledger = new Ledger(database);
    tables.forEach(
        (table, rows) -> {
          ledger.update("DELETE FROM " + table);
          for (Object[] row : rows) {
            String marks = String.join(", ", Collections.nCopies(row.length, "?"));
            ledger.update("INSERT INTO " + table + " VALUES (" + marks + ")", row);
          }
        });
    if (asBackup) {
      ledger.putSetting(Backups.MARK, "true");
    }
    ledger.commit();
    return ledger;
  }
}
