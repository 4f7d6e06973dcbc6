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

  /** The setting that says what kind of party uses the ledger. */
  public static final String ROLE = "role";

  static final String WRITER = "writer";
  static final String PUT_SETTING = "INSERT OR REPLACE INTO setting VALUES (?, ?)";

  private final Engine engine;
  private final LedgerLayout layout;
  private final String writer;
  private boolean writing;
  private @Nullable Map<String, LedgerTable> tables;

  /** Fences off every earlier writer. */
  public Ledger(Database database) {
    engine = database.engine;
    layout = database.layout;
    engine.begin();
    writing = true;
    try {
      writer = Long.toString(Long.parseLong(setting(WRITER).orElse("0")) + 1);
      engine.update(PUT_SETTING, WRITER, writer);
      commit();
    } finally {
      rollback();
    }
  }

  private Ledger(Engine engine, LedgerLayout layout) {
    this.engine = engine;
    this.layout = layout;
    writer = "nobody";
  }

  /** Fences nobody off, and so cannot write. */
  static Ledger forReading(Engine engine, LedgerLayout layout) {
    return new Ledger(engine, layout);
  }

  public void update(String sql, Object... arguments) {
    if (!writing) {
      engine.begin();
      writing = true;
      if (!setting(WRITER).equals(Optional.of(writer))) {
        rollback();
        throw new LedgerException(
            "another controller has taken over the ledger " + engine.name(), null);
      }
    }
    engine.update(sql, arguments);
  }

  public <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments) {
    return engine.query(sql, reader, arguments);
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
      tables = LedgerTable.allIn(engine, layout);
    }
    return tables;
  }

  public boolean isWriting() {
    return writing;
  }

  /** Returns once all writes are on disk. */
  public void commit() {
    if (writing) {
      engine.commit();
      writing = false;
    }
  }

  public void rollback() {
    if (writing) {
      writing = false;
      engine.rollback();
    }
  }

  /** Overwrites what is left of deleted rows in a file. PostgreSQL offers no way to. */
  public void scrub() {
    engine.scrub();
  }

  /** Uses a quiet moment for work that a commit would otherwise have to do. */
  public void checkpoint() {
    engine.checkpoint();
  }

  /** Throws if another process may have taken a shared ledger over. Thread-safe. */
  public void requireHeld() {
    engine.requireHeld();
  }

  /** For the triggers that capture changes, which no common SQL can define. */
  public boolean isInPostgres() {
    return engine instanceof PostgresEngine;
  }

  public void backUp(Path target, long now) {
    Backups.write(engine, layout, target, now);
  }
}
