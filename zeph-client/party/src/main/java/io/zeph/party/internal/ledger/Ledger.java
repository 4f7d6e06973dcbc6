package io.zeph.party.internal.ledger;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A party's durable state, and all that a role sees of the database. The first write begins a
 * transaction, and fails if a later writer has taken over, since this one's view of what is spent
 * would then be stale.
 */
public final class Ledger {
  /** A setting that exists while the ledger's log may hold secrets that were deleted. */
  public static final String SCRUB = "scrub";

  static final String WRITER = "writer";
  static final String PUT_SETTING = "INSERT OR REPLACE INTO setting VALUES (?, ?)";

  private final SqliteFile file;
  private final LedgerLayout layout;
  private final String writer;
  private boolean writing;
  private @Nullable Map<String, LedgerTable> tables;

  /** Fences off every earlier writer. */
  public Ledger(Database database) {
    file = database.file;
    layout = database.layout;
    file.update("BEGIN IMMEDIATE");
    writing = true;
    try {
      writer = Long.toString(Long.parseLong(setting(WRITER).orElse("0")) + 1);
      file.update(PUT_SETTING, WRITER, writer);
      commit();
    } finally {
      rollback();
    }
  }

  public void update(String sql, Object... arguments) {
    if (!writing) {
      file.update("BEGIN IMMEDIATE");
      writing = true;
      if (!setting(WRITER).equals(Optional.of(writer))) {
        rollback();
        throw new LedgerException(
            "another controller has taken over the ledger " + file.name(), null);
      }
    }
    file.update(sql, arguments);
  }

  public <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments) {
    return file.query(sql, reader, arguments);
  }

  /** Whether a query has any row. */
  public boolean exists(String sql, Object... arguments) {
    return !query(sql, row -> true, arguments).isEmpty();
  }

  public Optional<String> setting(String name) {
    return query("SELECT value FROM setting WHERE name = ?", row -> row.getString(1), name).stream()
        .findFirst();
  }

  public void putSetting(String name, String value) {
    update(PUT_SETTING, name, value);
  }

  public void removeSetting(String name) {
    update("DELETE FROM setting WHERE name = ?", name);
  }

  /** The journalled tables, by name. */
  public Map<String, LedgerTable> tables() {
    if (tables == null) {
      tables = LedgerTable.allIn(file, layout);
    }
    return tables;
  }

  public boolean isWriting() {
    return writing;
  }

  /** Returns once all writes are on disk. */
  public void commit() {
    if (writing) {
      file.update("COMMIT");
      writing = false;
    }
  }

  public void rollback() {
    if (writing) {
      writing = false;
      try {
        file.execute("ROLLBACK");
      } catch (LedgerException e) {
        // After a full disk, SQLite has already rolled back by itself.
      }
    }
  }

  /** Overwrites deleted rows in the file, and empties the log that still holds their old pages. */
  public void scrub() {
    if (file.number("PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
      throw new LedgerException(
          "another program is reading " + file.name() + ", so deleted keys stay in its log", null);
    }
  }

  /** Moves the log into the file. */
  public void checkpoint() {
    file.number("PRAGMA wal_checkpoint(PASSIVE)");
  }

  public void backUp(Path target, long now) {
    Backups.write(file, target, now);
  }
}
