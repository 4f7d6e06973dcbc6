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
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** One connection to a SQLite file, which keeps its prepared statements. Not thread-safe. */
public final class SqliteFile implements AutoCloseable {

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
