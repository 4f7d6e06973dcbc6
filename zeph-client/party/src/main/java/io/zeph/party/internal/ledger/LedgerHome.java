package io.zeph.party.internal.ledger;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a party's ledger is kept: in a file of its data directory, or in PostgreSQL, where several
 * processes may wait for it. Not thread-safe.
 */
public final class LedgerHome implements AutoCloseable {
  private final Path directory;
  private final @Nullable PostgresSettings postgres;
  private final LedgerLayout layout;

  /** A standby's connection. */
  private @Nullable PostgresEngine waiting;

  public LedgerHome(Path directory, @Nullable PostgresSettings postgres, LedgerLayout layout) {
    this.directory = directory;
    this.postgres = postgres;
    this.layout = layout;
  }

  public boolean isShared() {
    return postgres != null;
  }

  /** Opens or creates the ledger. Empty if it is shared, and another process holds it. */
  public Optional<Database> tryOpen() {
    if (postgres == null) {
      return Optional.of(Database.open(directory, layout));
    }
    if (hasFile()) {
      // The party would start again with no owners, or with an outdated ledger.
      throw new InvalidInputException(
          directory + " holds a ledger, but PostgreSQL is set: move the ledger there first");
    }
    PrivateFolders.create(directory);
    return tryLock();
  }

  /** For a command, which does not wait as a standby does. */
  public Database open() {
    return tryOpen().orElseThrow(this::inUse);
  }

  /** False if opening it would make a new ledger. */
  public boolean exists() {
    return postgres == null
        ? hasFile() || Files.exists(directory.resolve(Database.MOVED_NAME))
        : hasFile()
            || peek(ledger -> ledger.setting(Ledger.ROLE)).flatMap(role -> role).isPresent();
  }

  /** Reads a shared ledger without holding it. Empty if its tables are not the newest. */
  public <T> Optional<T> peek(Function<Ledger, T> question) {
    return connected(
        engine ->
            layout.isNewest(engine)
                ? Optional.of(question.apply(Ledger.forReading(engine, layout)))
                : Optional.empty());
  }

  /** Puts a backup where there is no ledger. */
  public void restore(Path backup) {
    if (postgres == null) {
      Backups.restore(backup, directory, layout);
      return;
    }
    try (Database target = open();
        DraftFile draft = DraftFile.beside(directory.resolve("restored.db"))) {
      requireUnused(target);
      Backups.copyChecked(backup, draft.path(), layout);
      try (SqliteFile source = SqliteFile.open(draft.path())) {
        layout.migrate(source, layout.checkVersion(source));
        Transfer.up(source, (PostgresEngine) target.engine);
      }
    } catch (IOException e) {
      throw new ZephException("cannot write in " + directory + ": " + e, e);
    }
  }

  /**
   * Copies the directory's ledger to PostgreSQL, and leaves its file as a backup. After a crash it
   * can be run again.
   *
   * @param role what the ledger must be of
   */
  public void moveToPostgres(String role) {
    if (!hasFile()) {
      throw new InvalidInputException(directory + " holds no ledger to move");
    }
    try (Database source = Database.open(directory, layout);
        Database target = tryLock().orElseThrow(this::inUse)) {
      Ledger own = Ledger.forReading(source.engine, layout);
      if (!own.setting(Ledger.ROLE).orElse(role).equals(role)) {
        throw new InvalidInputException("the ledger in " + directory + " is not a " + role + "'s");
      }
      if (!progressOf(source).equals(progressOf(target))) {
        requireUnused(target);
        Transfer.up((SqliteFile) source.engine, (PostgresEngine) target.engine);
      }
      source.retire(directory);
    }
  }

  @Override
  public void close() {
    if (waiting != null) {
      waiting.close();
      waiting = null;
    }
  }

  @Override
  public String toString() {
    return postgres == null ? directory.toString() : postgres.toString();
  }

  private boolean hasFile() {
    return Files.exists(directory.resolve(Database.FILE_NAME));
  }

  private Optional<Database> tryLock() {
    return connected(
        engine -> {
          if (!engine.tryLock()) {
            return Optional.empty();
          }
          engine.prepare();
          layout.migrate(engine, layout.checkVersion(engine));
          waiting = null;
          return Optional.of(new Database(engine, layout, null));
        });
  }

  private <T> T connected(Function<PostgresEngine, T> work) {
    if (waiting == null) {
      waiting = new PostgresEngine(Objects.requireNonNull(postgres));
    }
    try {
      return work.apply(waiting);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void requireUnused(Database target) {
    if (target.isUsed()) {
      throw new InvalidInputException(
          this + " already holds a ledger: name another schema, or drop that one");
    }
  }

  /** Equal only for copies of one ledger, neither of which has been opened since. */
  private static List<String> progressOf(Database database) {
    return database.engine.query(
        "SELECT name || '=' || value FROM setting WHERE name <> ? UNION"
            + " SELECT id || '=' || number FROM chain ORDER BY 1",
        row -> row.getString(1),
        Backups.MARK);
  }

  private LedgerException inUse() {
    return new LedgerException("another controller or trustee is using the ledger " + this, null);
  }
}
