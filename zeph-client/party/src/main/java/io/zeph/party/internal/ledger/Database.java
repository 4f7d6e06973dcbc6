package io.zeph.party.internal.ledger;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFiles;
import io.zeph.shared.internal.files.PrivateFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** An open ledger, migrated to the newest version. All access goes through a {@link Ledger}. */
public final class Database implements AutoCloseable {
  public static final String FILE_NAME = "ledger.db";
  private static final String LOCK_NAME = "ledger.lock";

  /** What is left of a ledger that has moved to PostgreSQL. */
  public static final String MOVED_NAME = "ledger.moved.backup";

  final Engine engine;
  final LedgerLayout layout;
  private final @Nullable SqliteFile lock;

  Database(Engine engine, LedgerLayout layout, @Nullable SqliteFile lock) {
    this.engine = engine;
    this.layout = layout;
    this.lock = lock;
  }

  /** Opens or creates the ledger in a directory, and keeps all other processes out of it. */
  public static Database open(Path directory, LedgerLayout layout) {
    if (Files.exists(directory.resolve(MOVED_NAME))
        && Files.notExists(directory.resolve(FILE_NAME))) {
      throw new InvalidInputException(
          "the ledger of " + directory + " has moved to PostgreSQL, whose URL is not set");
    }
    PrivateFolders.create(directory);
    SqliteFile lock = lock(directory);
    try {
      SqliteFile file = SqliteFile.open(PrivateFiles.touch(directory.resolve(FILE_NAME)));
      return new Database(file, layout, lock).prepare();
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /**
   * For simulations and benchmarks. It outlives the parties that are opened on it, as a file would.
   */
  public static Database inMemory(LedgerLayout layout) {
    return new Database(SqliteFile.inMemory(), layout, null).prepare();
  }

  /** SQLite's lock, unlike a FileLock, survives a second attempt from within this process. */
  static SqliteFile lock(Path directory) {
    SqliteFile lock = SqliteFile.open(PrivateFiles.touch(directory.resolve(LOCK_NAME)));
    try {
      lock.execute("BEGIN EXCLUSIVE");
      return lock;
    } catch (LedgerException e) {
      lock.close();
      if (e.getCause() instanceof SQLException cause
          && cause.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code) {
        throw new LedgerException(
            "another controller or trustee is using the ledger in " + directory, e);
      }
      throw e;
    }
  }

  /** Whether a party has ever used it. */
  public boolean isUsed() {
    return Ledger.forReading(engine, layout).setting(Ledger.ROLE).isPresent();
  }

  /** Throws if another process may have taken a shared ledger over. Thread-safe. */
  public void requireHeld() {
    engine.requireHeld();
  }

  /** Whether it must be opened anew. Thread-safe. */
  public boolean isLost() {
    return engine.isLost();
  }

  /** Why it cannot be counted on now, if so. Returns at once. */
  public Optional<UnavailableException> outage() {
    return engine.outage();
  }

  /** Turns the file into a backup under another name, while the directory is still locked. */
  void retire(Path directory) {
    engine.update(Ledger.PUT_SETTING, Backups.MARK, "true");
    engine.scrub();
    engine.close();
    try {
      Files.move(
          directory.resolve(FILE_NAME),
          directory.resolve(MOVED_NAME),
          StandardCopyOption.ATOMIC_MOVE);
      DraftFile.syncFolder(directory);
    } catch (IOException e) {
      throw new ZephException("cannot rename the ledger in " + directory + ": " + e, e);
    }
  }

  private Database prepare() {
    try {
      int version = layout.checkVersion(engine);
      engine.execute("PRAGMA journal_mode = WAL");
      engine.execute("PRAGMA synchronous = FULL");
      engine.execute("PRAGMA fullfsync = ON");
      // A party checkpoints when it is idle. This is for one that never is.
      engine.execute("PRAGMA wal_autocheckpoint = 16384");
      engine.execute("PRAGMA secure_delete = ON");
      engine.execute("PRAGMA temp_store = MEMORY");
      engine.execute("PRAGMA cache_size = -16384");
      engine.execute("PRAGMA busy_timeout = 2000");
      layout.migrate(engine, version);
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    try (lock) {
      engine.close();
    }
  }
}
