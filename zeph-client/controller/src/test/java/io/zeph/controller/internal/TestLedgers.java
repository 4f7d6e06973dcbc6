package io.zeph.controller.internal;

import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.ledger.LocalPostgres;
import io.zeph.party.internal.ledger.PostgresSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The tests' ledgers, in the engine that {@link LocalPostgres#CHOSEN} says. */
public final class TestLedgers {
  /** In PostgreSQL a schema stands for each directory. */
  private static final Map<Path, PostgresSettings> SCHEMAS = new ConcurrentHashMap<>();

  private TestLedgers() {}

  /** Keeps one directory's ledger in PostgreSQL, whichever engine is chosen. */
  static PostgresSettings inPostgres(Path directory) {
    return SCHEMAS.computeIfAbsent(directory, unused -> LocalPostgres.get().newSchema());
  }

  public static Database empty() {
    return LocalPostgres.emptyLedger(LedgerFiles.LAYOUT);
  }

  static Database open(Path directory) {
    try (LedgerHome home = home(directory)) {
      if (home.isShared() && Files.exists(directory.resolve(Database.FILE_NAME))) {
        home.moveToPostgres(ControllerRuntime.ROLE);
      }
      return home.open();
    }
  }

  static void restore(Path backup, Path directory) {
    try (LedgerHome home = home(directory)) {
      home.restore(backup);
    }
  }

  /** Completes the copy of a closed ledger's directory, as a snapshot of its database would. */
  static void snapshot(Path directory, Path copy) {
    if (SCHEMAS.containsKey(directory)) {
      try (Database database = open(directory)) {
        new Ledger(database).backUp(copy.resolve(Database.FILE_NAME), 0);
      }
      try (Connection file = connect(copy);
          Statement statement = file.createStatement()) {
        statement.execute("DELETE FROM setting WHERE name LIKE 'backup%'");
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }
  }

  /** Counts what is committed. */
  static long rows(Path directory, String table) {
    String count = "SELECT count(*) FROM " + table;
    if (SCHEMAS.containsKey(directory)) {
      return Long.parseLong(LocalPostgres.sql(inPostgres(directory), count).get(0));
    }
    try (Connection file = connect(directory);
        Statement statement = file.createStatement();
        ResultSet result = statement.executeQuery(count)) {
      return result.getLong(1);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  static Connection connect(Path directory) throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + directory.resolve(Database.FILE_NAME));
  }

  private static LedgerHome home(Path directory) {
    return LedgerFiles.home(
        directory, LocalPostgres.CHOSEN ? inPostgres(directory) : SCHEMAS.get(directory));
  }
}
