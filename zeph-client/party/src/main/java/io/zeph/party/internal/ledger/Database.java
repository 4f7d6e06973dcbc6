package io.zeph.party.internal.ledger;

import io.zeph.shared.internal.files.PrivateFiles;
import io.zeph.shared.internal.files.PrivateFolders;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * An open ledger file, migrated to the newest version. All access goes through a {@link Ledger}.
 */
public final class Database implements AutoCloseable {
  public static final String FILE_NAME = "ledger.db";
  private static final String LOCK_NAME = "ledger.lock";

  final SqliteFile file;
  final LedgerLayout layout;
  private final @Nullable SqliteFile lock;

  private Database(SqliteFile file, LedgerLayout layout, @Nullable SqliteFile lock) {
    this.file = file;
    this.layout = layout;
    this.lock = lock;
  }

  /** Opens or creates the ledger in a directory, and keeps all other processes out of it. */
  public static Database open(Path directory, LedgerLayout layout) {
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

  private Database prepare() {
    try {
      int version = layout.checkVersion(file);
      file.execute("PRAGMA journal_mode = WAL");
      file.execute("PRAGMA synchronous = FULL");
      file.execute("PRAGMA fullfsync = ON");
      // A party checkpoints when it is idle. This is for one that never is.
      file.execute("PRAGMA wal_autocheckpoint = 16384");
      file.execute("PRAGMA secure_delete = ON");
      file.execute("PRAGMA temp_store = MEMORY");
      file.execute("PRAGMA cache_size = -16384");
      file.execute("PRAGMA busy_timeout = 2000");
      layout.migrate(file, version);
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    try (lock) {
      file.close();
    }
  }
}
