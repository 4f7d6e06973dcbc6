package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.files.PrivateFiles;
import io.zeph.shared.internal.files.PrivateFolders;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;

/** The SQLite file behind a {@link Ledger}. Not thread-safe. */
public final class Database implements AutoCloseable {
  public static final String FILE_NAME = "ledger.db";
  private static final String LOCK_NAME = "ledger.lock";

  /** Reads the current row of a result. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final String name;
  private final Connection connection;
  private final @Nullable Database lock;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  private Database(String name, String url, @Nullable Database lock) {
    this.name = name;
    this.lock = lock;
    SQLiteConfig config = new SQLiteConfig();
    config.setGetGeneratedKeys(false);
    config.setBusyTimeout(0);
    try {
      connection = config.createConnection(url);
      // Transactions are begun by hand, so the driver need not try one after every statement.
      connection.unwrap(SQLiteConnection.class).getConnectionConfig().setAutoCommit(false);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Opens or creates the ledger in a directory, and keeps all other processes out of it. */
  public static Database open(Path directory) {
    PrivateFolders.create(directory);
    Database lock = lock(directory);
    try {
      return attach(PrivateFiles.touch(directory.resolve(FILE_NAME)), lock).prepare();
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** For simulations. It outlives the hosts that are opened on it, as a file would. */
  public static Database inMemory() {
    return new Database("in memory", "jdbc:sqlite::memory:", null).prepare();
  }

  public static Database attach(Path file, @Nullable Database lock) {
    return new Database(file.toString(), "jdbc:sqlite:" + file.toUri(), lock);
  }

  /** SQLite's lock, unlike a FileLock, survives a second attempt from within this process. */
  static Database lock(Path directory) {
    Database lock = attach(PrivateFiles.touch(directory.resolve(LOCK_NAME)), null);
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
      int version = PartyTables.checkVersion(this);
      execute("PRAGMA journal_mode = WAL");
      execute("PRAGMA synchronous = FULL");
      execute("PRAGMA fullfsync = ON");
      // A host checkpoints when it is idle. This is for one that never is.
      execute("PRAGMA wal_autocheckpoint = 16384");
      execute("PRAGMA secure_delete = ON");
      execute("PRAGMA temp_store = MEMORY");
      execute("PRAGMA cache_size = -16384");
      execute("PRAGMA busy_timeout = 2000");
      PartyTables.migrate(this, version);
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  String name() {
    return name;
  }

  public void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  public void update(String sql, Object... arguments) {
    try {
      bind(sql, arguments).executeUpdate();
    } catch (SQLException e) {
      // The driver finalizes a statement that failed.
      statements.remove(sql);
      throw failure(e);
    }
  }

  public <T> List<T> query(String sql, RowReader<T> reader, Object... arguments) {
    try (ResultSet rows = bind(sql, arguments).executeQuery()) {
      List<T> result = new ArrayList<>();
      while (rows.next()) {
        result.add(reader.read(rows));
      }
      return result;
    } catch (SQLException e) {
      statements.remove(sql);
      throw failure(e);
    }
  }

  public long number(String sql) {
    return query(sql, row -> row.getLong(1)).get(0);
  }

  private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i] instanceof Bytes b ? b.toArray() : arguments[i]);
    }
    return statement;
  }

  private LedgerException failure(SQLException e) {
    return new LedgerException("cannot use the ledger " + name + ": " + e.getMessage(), e);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      if (lock != null) {
        lock.close();
      }
    }
  }
}
