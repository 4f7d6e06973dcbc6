package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;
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
import java.util.OptionalLong;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** One connection to a SQLite file, which keeps its prepared statements. Not thread-safe. */
public final class SqliteFile implements Engine {
  /** "Zeph" in ASCII. */
  private static final int APPLICATION_ID = 0x5a657068;

  private final String name;
  private final Connection connection;

  private final Map<String, PreparedStatement> statements = new HashMap<>();

  private SqliteFile(String name, String url) {
    this.name = name;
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

  public static SqliteFile open(Path file) {
    return new SqliteFile(file.toString(), "jdbc:sqlite:" + file.toUri());
  }

  static SqliteFile inMemory() {
    return new SqliteFile("in memory", "jdbc:sqlite::memory:");
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void update(String sql, Object... arguments) {
    try {
      bind(sql, arguments).executeUpdate();
    } catch (SQLException e) {
      // The driver finalizes a statement that failed.
      statements.remove(sql);
      throw failure(e);
    }
  }

  @Override
  public <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments) {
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

  @Override
  public void begin() {
    update("BEGIN IMMEDIATE");
  }

  @Override
  public void commit() {
    update("COMMIT");
  }

  @Override
  public void rollback() {
    try {
      execute("ROLLBACK");
    } catch (LedgerException e) {
      // After a full disk, SQLite has already rolled back by itself.
    }
  }

  @Override
  public List<LedgerTable> tables() {
    return LedgerTable.of(
        query(
            """
            SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY c.cid\
            """,
            LedgerTable.Column::read));
  }

  @Override
  public OptionalLong version() {
    if (number("SELECT count(*) FROM sqlite_schema") == 0) {
      return OptionalLong.empty();
    }
    if (number("PRAGMA application_id") != APPLICATION_ID) {
      throw new LedgerException(name + " is not a Zeph ledger", null);
    }
    return OptionalLong.of(number("PRAGMA user_version"));
  }

  @Override
  public void setVersion(int version) {
    execute("PRAGMA application_id = " + APPLICATION_ID);
    execute("PRAGMA user_version = " + version);
  }

  @Override
  public long lastOutboxId() {
    return number("SELECT max(seq) FROM sqlite_sequence WHERE name = 'outbox'");
  }

  /** Overwrites deleted rows in the file, and empties the log that still holds their old pages. */
  @Override
  public void scrub() {
    if (number("PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
      throw new LedgerException(
          "another program is reading " + name + ", so deleted keys stay in its log", null);
    }
  }

  /** Moves the log into the file. */
  @Override
  public void checkpoint() {
    number("PRAGMA wal_checkpoint(PASSIVE)");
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
    }
  }
}
