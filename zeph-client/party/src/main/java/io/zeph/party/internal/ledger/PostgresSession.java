package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.UnavailableException.Reason;
import io.zeph.shared.ZephException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One connection to PostgreSQL. It never connects again: whoever has lost it may also have lost the
 * lock, or the answer to a commit, and must open the ledger anew.
 *
 * <p>Updates wait, so that a run of the same statement takes one round trip. So their failure may
 * show at a later call of the same transaction.
 */
final class PostgresSession implements AutoCloseable {
  private static final int ROWS_PER_TRIP = 2048;
  private static final int PING_TIMEOUT_SECONDS = 10;

  private final PostgresSettings settings;
  private final Connection connection;
  private PostgresDialect.@Nullable Translation waiting;
  private final List<Object[]> waitingRows = new ArrayList<>();

  /** Keeps a ping, with its short timeout, apart from statements that may take longer. */
  private final Object wire = new Object();

  private boolean writing;
  private int reading;

  /** When the latest message was sent that the server has answered. */
  private volatile long heardAt = System.nanoTime();

  private volatile @Nullable String lost;

  PostgresSession(PostgresSettings settings) {
    this.settings = settings;
    try {
      connection = settings.connect();
    } catch (SQLException e) {
      throw isOutage(e) ? unreachable(e.getMessage()) : refused(e);
    }
    try {
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      try (Statement setUp = connection.createStatement()) {
        // Every lookup has an index, which the planner would pass over while a table looks empty.
        setUp.execute(
            """
            SET search_path = "%s"; SET enable_seqscan = off; SET jit = off;
            SELECT set_config('synchronous_commit', 'on', false)
              WHERE current_setting('synchronous_commit') = 'off'\
            """
                .formatted(settings.schema()));
      }
      connection.commit();
    } catch (SQLException e) {
      ZephException failure = failure(e);
      close();
      throw failure;
    }
  }

  void update(PostgresDialect.Translation statement, Object... arguments) {
    if (!statement.equals(waiting) || waitingRows.size() == ROWS_PER_TRIP) {
      flush();
    }
    waiting = statement;
    // Callers wipe their arrays.
    waitingRows.add(Arrays.stream(arguments).map(PostgresSession::valueOf).toArray());
  }

  void execute(String sql) {
    update(new PostgresDialect.Translation(sql, null));
    flush();
  }

  /** Rows come in parts, each of which is a sign of life. */
  <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments) {
    flush();
    long sentAt = System.nanoTime();
    reading++;
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, valueOf(arguments[i]));
      }
      statement.setFetchSize(ROWS_PER_TRIP);
      List<T> result = new ArrayList<>();
      try (ResultSet rows = send(statement::executeQuery)) {
        heardAt = sentAt;
        while (rows.next()) {
          result.add(reader.read(rows));
        }
      }
      return result;
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      if (--reading == 0 && !writing) {
        // An open transaction would keep the server from cleaning up.
        rollback();
      }
    }
  }

  /** The driver begins the transaction with its first statement. */
  void begin() {
    writing = true;
  }

  void commit() {
    flush();
    try {
      synchronized (wire) {
        connection.commit();
      }
      writing = false;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void rollback() {
    writing = false;
    waiting = null;
    waitingRows.clear();
    try {
      connection.rollback();
    } catch (SQLException e) {
      lose(e.getMessage());
    }
  }

  /** Shows the server that this process is alive, also within a transaction. Thread-safe. */
  void ping() {
    long sentAt = System.nanoTime();
    try {
      if (send(() -> connection.isValid(PING_TIMEOUT_SECONDS))) {
        heardAt = sentAt;
      } else {
        lose("the connection was closed");
      }
    } catch (SQLException e) {
      lose(e.getMessage());
    }
  }

  /** How long the server may have gone without a sign of life. Thread-safe. */
  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - heardAt);
  }

  /** Thread-safe. */
  Optional<UnavailableException> loss() {
    return Optional.ofNullable(lost).map(this::unreachable);
  }

  UnavailableException unreachable(@Nullable String cause) {
    return new UnavailableException(
        Reason.LEDGER_UNAVAILABLE, "cannot reach the ledger " + settings + ": " + cause, null);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      lose(e.getMessage());
    }
  }

  private interface Request<T> {
    T send() throws SQLException;
  }

  private <T> T send(Request<T> request) throws SQLException {
    synchronized (wire) {
      return request.send();
    }
  }

  private void flush() {
    PostgresDialect.Translation statement = waiting;
    if (statement == null) {
      return;
    }
    waiting = null;
    try (PreparedStatement batch = connection.prepareStatement(statement.sql())) {
      for (Object[] row : waitingRows) {
        for (int i = 0; i < row.length; i++) {
          batch.setObject(i + 1, row[i]);
        }
        batch.addBatch();
      }
      send(batch::executeBatch);
    } catch (SQLException e) {
      throw failure(Objects.requireNonNullElse(e.getNextException(), e));
    } finally {
      waitingRows.clear();
    }
    if (statement.sequel() != null) {
      query(statement.sequel(), row -> true);
    }
  }

  /**
   * As SQLite would store it. PostgreSQL's text cannot hold the character 0, and no name has it.
   */
  private static @Nullable Object valueOf(@Nullable Object argument) {
    if (argument instanceof Bytes bytes) {
      return bytes.toArray();
    } else if (argument instanceof byte[] array) {
      return array.clone();
    } else if (argument instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (argument instanceof Integer number) {
      return number.longValue();
    }
    return argument instanceof String text ? text.replace('\0', '\uFFFD') : argument;
  }

  private ZephException failure(SQLException e) {
    if (lost == null && !isOutage(e)) {
      return refused(e);
    }
    lose(e.getMessage());
    return unreachable(lost);
  }

  private synchronized void lose(@Nullable String cause) {
    if (lost == null) {
      lost = String.valueOf(cause);
    }
  }

  private LedgerException refused(SQLException e) {
    return new LedgerException("cannot use the ledger " + settings + ": " + e.getMessage(), e);
  }

  /**
   * A broken connection, a server that stops, starts or ends the session, is full, or a replica.
   */
  private static boolean isOutage(SQLException e) {
    return String.valueOf(e.getSQLState()).matches("08...|57P..|53300|25006|25P03");
  }
}
