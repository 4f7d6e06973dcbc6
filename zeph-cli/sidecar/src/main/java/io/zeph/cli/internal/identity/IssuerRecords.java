package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.sqlite.SQLiteConfig;

/**
 * What an issuer has certified and revoked, in {@code issuer.db}. Commands and a running service
 * share it: each reads and writes inside {@link #together}.
 */
final class IssuerRecords implements AutoCloseable {
  private static final int VERSION = 1;
  private static final int BUSY_MILLIS = 60_000;
  private static final List<String> TABLES =
      List.of(
          """
          CREATE TABLE certificate (serial TEXT PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL,
            signing_key BLOB NOT NULL, der BLOB NOT NULL, revoked INTEGER NOT NULL DEFAULT 0)\
          """,
          "CREATE INDEX certificate_by_name ON certificate (name, role)",
          "CREATE INDEX certificate_by_key ON certificate (signing_key)",
          "CREATE INDEX revoked_certificate ON certificate (serial) WHERE revoked",
          """
          CREATE TABLE account (provider TEXT, subject TEXT, name TEXT NOT NULL UNIQUE,
            PRIMARY KEY (provider, subject))\
          """,
          "CREATE TABLE imported (folder TEXT PRIMARY KEY, changed TEXT NOT NULL)");

  /** A certificate on record. */
  record Entry(Identity party, boolean revoked) {}

  private interface Column<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Path folder;
  private final Path file;
  private final Connection connection;
  private boolean inTransaction;

  IssuerRecords(Path folder) {
    this.folder = folder;
    this.file = PrivateFiles.touch(folder.resolve("issuer.db"));
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setGetGeneratedKeys(false);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.enableFullSync(true);
    try {
      connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Runs work alone, and stores all of it or none. A call within another joins that one. */
  synchronized <T> T together(Supplier<T> work) {
    if (inTransaction) {
      return work.get();
    }
    update("BEGIN IMMEDIATE");
    inTransaction = true;
    try {
      migrate();
      importFiles("issued", this::add);
      importFiles("revoked", this::revoke);
      T result = work.get();
      update("COMMIT");
      return result;
    } catch (RuntimeException | Error e) {
      try {
        update("ROLLBACK");
      } catch (ZephException already) {
        // SQLite rolls back by itself when the disk fails.
        e.addSuppressed(already);
      }
      throw e;
    } finally {
      inTransaction = false;
    }
  }

  List<Entry> named(Role role, String name) {
    return entries("name = ? AND role = ?", name, role.label());
  }

  List<Entry> withSigningKeyOf(Identity party) {
    return entries("signing_key = ?", party.keys().signing());
  }

  void add(Identity party) {
    update(
        "INSERT OR IGNORE INTO certificate VALUES (?, ?, ?, ?, ?, 0)",
        party.serial().toString(16),
        party.role().label(),
        party.name(),
        party.keys().signing(),
        party.certificate());
  }

  void revoke(Identity party) {
    add(party);
    update("UPDATE certificate SET revoked = 1 WHERE serial = ?", party.serial().toString(16));
  }

  List<BigInteger> revokedSerials() {
    return query(
        "SELECT serial FROM certificate WHERE revoked",
        row -> new BigInteger(row.getString(1), 16));
  }

  int revokedCount() {
    return query("SELECT count(*) FROM certificate WHERE revoked", row -> row.getInt(1)).get(0);
  }

  Optional<String> nameOf(String provider, String subject) {
    return texts("SELECT name FROM account WHERE provider = ? AND subject = ?", provider, subject)
        .stream()
        .findFirst();
  }

  boolean hasAccount(String name) {
    return !texts("SELECT name FROM account WHERE name = ?", name).isEmpty();
  }

  void addAccount(String provider, String subject, String name) {
    update("INSERT INTO account VALUES (?, ?, ?)", provider, subject, name);
  }

  @Override
  public synchronized void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void migrate() {
    int version = query("PRAGMA user_version", row -> row.getInt(1)).get(0);
    if (version > VERSION) {
      throw new InvalidInputException(
          "%s: the records have format version %d, and this release of Zeph reads version %d"
              .formatted(file, version, VERSION));
    }
    if (version == 0) {
      TABLES.forEach(this::update);
      update("PRAGMA user_version = " + VERSION);
    }
  }

  /**
   * Release 0.1.0 kept a file for each certificate. They are read whenever their folder changes.
   */
  private void importFiles(String name, Consumer<Identity> record) {
    Path place = folder.resolve(name);
    if (!Files.exists(place)) {
      return;
    }
    try {
      String changed = Files.getLastModifiedTime(place).toString();
      if (!texts("SELECT changed FROM imported WHERE folder = ?", name).contains(changed)) {
        try (Stream<Path> files = Files.list(place)) {
          files
              .filter(each -> each.toString().endsWith(".crt"))
              .map(IssuerFolder::readCertificate)
              .forEach(record);
        }
        update("INSERT OR REPLACE INTO imported VALUES (?, ?)", name, changed);
      }
    } catch (IOException e) {
      throw new ZephException("cannot read " + place + ": " + SmallFiles.describe(e), e);
    }
  }

  private List<Entry> entries(String condition, Object... arguments) {
    return query(
        "SELECT der, revoked FROM certificate WHERE " + condition,
        row -> new Entry(Trust.parseUnverified(Bytes.wrap(row.getBytes(1))), row.getBoolean(2)),
        arguments);
  }

  private List<String> texts(String sql, Object... arguments) {
    return query(sql, row -> row.getString(1), arguments);
  }

  private <T> List<T> query(String sql, Column<T> column, Object... arguments) {
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet rows = bind(statement, arguments).executeQuery()) {
      List<T> found = new ArrayList<>();
      while (rows.next()) {
        found.add(column.read(rows));
      }
      return found;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void update(String sql, Object... arguments) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments).execute();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, Object[] arguments)
      throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i] instanceof Bytes b ? b.toArray() : arguments[i]);
    }
    return statement;
  }

  private ZephException failure(SQLException cause) {
    return new ZephException("cannot use " + file + ": " + cause.getMessage(), cause);
  }
}
