package io.zeph.party.internal.ledger;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One writer's hold on a database. The first write begins a transaction, and fails if a later
 * writer has taken over, since this one's view of what is spent would then be stale.
 */
public final class Ledger {
  /** A setting that exists while the ledger's log may hold secrets that were deleted. */
  public static final String SCRUB = "scrub";

  static final String WRITER = "writer";
  static final String PUT_SETTING = "INSERT OR REPLACE INTO setting VALUES (?, ?)";

  private final Database database;
  private final String writer;
  private boolean writing;
  private @Nullable Map<String, LedgerTable> tables;

  /** Fences off every earlier writer. */
  public Ledger(Database database) {
    this.database = database;
    database.execute("BEGIN IMMEDIATE");
    writing = true;
    try {
      writer = Long.toString(Long.parseLong(setting(WRITER).orElse("0")) + 1);
      database.update(PUT_SETTING, WRITER, writer);
      commit();
    } finally {
      rollback();
    }
  }

  public void update(String sql, Object... arguments) {
    if (!writing) {
      database.execute("BEGIN IMMEDIATE");
      writing = true;
      if (!setting(WRITER).equals(Optional.of(writer))) {
        rollback();
        throw new LedgerException(
            "another controller has taken over the ledger " + database.name(), null);
      }
    }
    database.update(sql, arguments);
  }

  public <T> List<T> query(String sql, Database.RowReader<T> reader, Object... arguments) {
    return database.query(sql, reader, arguments);
  }

  public Optional<String> setting(String name) {
    return query("SELECT value FROM setting WHERE name = ?", row -> row.getString(1), name).stream()
        .findFirst();
  }

  public void putSetting(String name, String value) {
    update(PUT_SETTING, name, value);
  }

  /** The journalled tables, by name. */
  public Map<String, LedgerTable> tables() {
    if (tables == null) {
      tables = LedgerTable.allIn(database);
    }
    return tables;
  }

  public boolean isWriting() {
    return writing;
  }

  /** Returns once all writes are on disk. */
  public void commit() {
    if (writing) {
      database.execute("COMMIT");
      writing = false;
    }
  }

  public void rollback() {
    if (writing) {
      writing = false;
      try {
        database.execute("ROLLBACK");
      } catch (LedgerException e) {
        // After a full disk, SQLite has already rolled back by itself.
      }
    }
  }

  /** Overwrites deleted rows in the file, and empties the log that still holds their old pages. */
  public void scrub() {
    if (database.number("PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
      throw new LedgerException(
          "another program is reading " + database.name() + ", so deleted keys stay in its log",
          null);
    }
  }

  /** Moves the log into the file. */
  public void checkpoint() {
    database.number("PRAGMA wal_checkpoint(PASSIVE)");
  }

  public void backUp(Path file, long now) {
    Backups.write(database, file, now);
  }
}
