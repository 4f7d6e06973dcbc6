package io.zeph.party.internal.ledger;

import java.util.Collections;
import java.util.function.UnaryOperator;

/** Copies a whole ledger from one engine to the other, row by row. */
final class Transfer {
  private Transfer() {}

  static void up(SqliteFile from, PostgresEngine to) {
    copy(from, to, to::orderOf);
  }

  static void down(PostgresEngine from, SqliteFile to) {
    copy(from, to, from::orderOf);
  }

  /** Both have the newest version. The target gets all or nothing. */
  private static void copy(Engine from, Engine to, UnaryOperator<String> orderOf) {
    to.begin();
    try {
      // The journal tells delivered messages by their ids, so those must never start again.
      to.update("INSERT OR REPLACE INTO outbox (id) VALUES (?)", from.lastOutboxId());
      for (LedgerTable table : from.tables()) {
        String columns = String.join(", ", table.columns());
        int width = table.columns().size();
        String insert =
            "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                    table.name(), columns, String.join(", ", Collections.nCopies(width, "?")));
        to.update("DELETE FROM " + table.name());
        from.query(
            "SELECT %s FROM %s ORDER BY %s"
                .formatted(columns, table.name(), orderOf.apply(table.name())),
            row -> {
              Object[] cells = new Object[width];
              for (int i = 0; i < width; i++) {
                cells[i] = row.getObject(i + 1);
              }
              to.update(insert, cells);
              return true;
            });
      }
      to.commit();
    } catch (RuntimeException e) {
      to.rollback();
      throw e;
    }
  }
}
