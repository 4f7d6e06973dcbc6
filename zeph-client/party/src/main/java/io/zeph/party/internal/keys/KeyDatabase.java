package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.ledger.SqliteFile;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFiles;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.io.IOException;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The key file: wrapping keys and witnesses in one SQLite file, which several parties may share.
 * Each call opens it anew, so that it sees a file that was replaced.
 */
public final class KeyDatabase implements PartyKeyStore.Witness {
  /** "ZKey" in ASCII. */
  private static final int APPLICATION_ID = 0x5a4b6579;

  private static final int VERSION = 2;
  private static final int KEY_LENGTH = 32;

  /**
   * An erasure leaves about 50 nodes, most of them above so few leaves that hardly any id falls
   * there. Those below this height stay in the file.
   */
  private static final int LEAST_HEIGHT_IN_MEMORY = 40;

  /** No SQLite file is smaller. */
  private static final int LEAST_BYTES = 512;

  /** The whole file in its first version. */
  record KeyFile(Secret key) {
    static final Format<KeyFile> FORMAT = Format.of(FormatId.KEY_FILE, KeyFile.class);
  }

  /**
   * What the file holds.
   *
   * @param first opens what the first version wrapped. The tree does not follow from it.
   */
  public record Keys(WrappingKeys tree, Secret first) {
    /** Both follow from the first version's key, so an old copy of that opens new backups too. */
    public static Keys of(Secret key) {
      return new Keys(WrappingKeys.of(key), Kdf.extract(key));
    }

    public static Keys random(SecureRandom random) {
      return of(Secret.random(KEY_LENGTH, random));
    }
  }

  private final Path file;

  public KeyDatabase(Path file) {
    this.file = file;
  }

  public void createIfAbsent(SecureRandom random) {
    if (Files.notExists(file)) {
      PrivateFiles.createDirectory(PrivateFiles.folderOf(file));
      try {
        install(Keys.random(random), file);
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  public Keys keys() {
    return firstVersion()
        .orElseGet(
            () ->
                transact(
                    database ->
                        new Keys(
                            new WrappingKeys(
                                database.query(
                                    "SELECT * FROM node WHERE height >= ?",
                                    KeyDatabase::node,
                                    LEAST_HEIGHT_IN_MEMORY),
                                LEAST_HEIGHT_IN_MEMORY,
                                leaf -> transact(again -> above(again, leaf))),
                            database
                                .query(
                                    "SELECT key FROM first_version",
                                    row -> Secret.of(row.getBytes(1)))
                                .get(0))));
  }

  public void destroy(String id) {
    long leaf = WrappingKeys.leafOf(id);
    upgrade();
    transact(
        database -> {
          above(database, leaf)
              .ifPresent(
                  node -> {
                    database.update("DELETE FROM node WHERE first = ?", node.first());
                    insert(database, node.without(leaf));
                  });
          return true;
        });
  }

  @Override
  public Optional<byte[]> read(String ledgerId) {
    return firstVersion().isPresent()
        ? Optional.empty()
        : transact(database -> witness(database, ledgerId));
  }

  @Override
  public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
    upgrade();
    return transact(
        database -> {
          boolean same = Arrays.equals(witness(database, ledgerId).orElse(null), expected);
          if (same) {
            database.update("INSERT OR REPLACE INTO witness VALUES (?, ?)", ledgerId, next);
          }
          return same;
        });
  }

  @Override
  public String toString() {
    return "the key file " + file;
  }

  private static Optional<byte[]> witness(SqliteFile database, String ledgerId) {
    return database
        .query("SELECT value FROM witness WHERE ledger = ?", row -> row.getBytes(1), ledgerId)
        .stream()
        .findFirst();
  }

  private static Optional<WrappingKeys.Node> above(SqliteFile database, long leaf) {
    return database
        .query(
            "SELECT * FROM node WHERE first <= ? ORDER BY first DESC LIMIT 1",
            KeyDatabase::node,
            leaf)
        .stream()
        .filter(node -> node.covers(leaf))
        .findFirst();
  }

  private static WrappingKeys.Node node(ResultSet row) throws SQLException {
    return new WrappingKeys.Node(row.getLong(1), row.getInt(2), Secret.of(row.getBytes(3)));
  }

  private static void insert(SqliteFile database, Collection<WrappingKeys.Node> nodes) {
    nodes.forEach(
        node ->
            database.update(
                "INSERT INTO node VALUES (?, ?, ?)",
                node.first(),
                node.height(),
                node.key().expose()));
  }

  /** Closing a file drops this process's locks on it, so only SQLite may open a database. */
  private Optional<Keys> firstVersion() {
    try {
      return Files.size(file) < LEAST_BYTES
          ? Optional.of(
              Keys.of(KeyFile.FORMAT.decode(Files.readAllBytes(file), this::unreadable).key()))
          : Optional.empty();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private ZephException unreadable(String problem) {
    return new ZephException("cannot read " + this + ": " + problem);
  }

  private void upgrade() {
    Optional<Keys> keys = firstVersion();
    if (keys.isPresent()) {
      try {
        install(keys.get(), file.toRealPath(), StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  private void install(Keys keys, Path target, CopyOption... options) throws IOException {
    try (DraftFile draft = DraftFile.beside(target)) {
      try (SqliteFile database = SqliteFile.open(draft.path())) {
        database.execute("BEGIN");
        database.execute("CREATE TABLE node (first INTEGER PRIMARY KEY, height INTEGER, key BLOB)");
        database.execute("CREATE TABLE first_version (key BLOB)");
        database.execute(
            "CREATE TABLE witness (ledger TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID");
        database.execute("PRAGMA application_id = " + APPLICATION_ID);
        database.execute("PRAGMA user_version = " + VERSION);
        insert(database, keys.tree().nodes());
        database.update("INSERT INTO first_version VALUES (?)", keys.first().expose());
        database.execute("COMMIT");
      }
      // A party that shares the file may have been quicker.
      draft.commitIf(() -> Files.notExists(target) || firstVersion().isPresent(), options);
    }
  }

  private <T> T transact(Function<SqliteFile, T> work) {
    try (SqliteFile database = SqliteFile.open(file)) {
      database.execute("PRAGMA busy_timeout = 10000");
      // The one file holds every commit, and no log keeps a destroyed key.
      database.execute("PRAGMA journal_mode = DELETE");
      database.execute("PRAGMA synchronous = EXTRA");
      database.execute("PRAGMA fullfsync = ON");
      database.execute("PRAGMA secure_delete = ON");
      database.execute("BEGIN IMMEDIATE");
      if (database.number("PRAGMA application_id") != APPLICATION_ID) {
        throw new ZephException(file + " is not a Zeph key file");
      }
      long version = database.number("PRAGMA user_version");
      if (version != VERSION) {
        throw new ZephException(Format.unreadable(toString(), version, VERSION));
      }
      T result = work.apply(database);
      database.execute("COMMIT");
      return result;
    } catch (LedgerException e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private ZephException failure(Throwable cause) {
    return new ZephException(
        "cannot use " + this + ", which must be writable, as must its folder: " + cause, cause);
  }
}
