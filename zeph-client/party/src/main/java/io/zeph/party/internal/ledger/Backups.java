package io.zeph.party.internal.ledger;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Copies of a ledger. Each is marked, so that no party can take it for the current one. */
public final class Backups {
  /** The setting that marks a copy. It may be behind, whatever its witness says. */
  public static final String MARK = "backup";

  static final String TIME = "backup made at";

  private Backups() {}

  /** Tells whether a ledger is a copy that nobody has opened yet, and makes it the current one. */
  public static boolean takeMark(Ledger ledger) {
    boolean marked = ledger.setting(MARK).isPresent();
    if (marked) {
      ledger.removeSetting(MARK);
    }
    return marked;
  }

  /** When a copy that nobody has opened yet was made, if it says so. */
  public static Optional<Long> takeTime(Ledger ledger) {
    Optional<Long> time = ledger.setting(TIME).map(Long::parseLong);
    ledger.removeSetting(TIME);
    return time;
  }

  static void write(Engine engine, LedgerLayout layout, Path file, long now) {
    if (Files.exists(file)) {
      throw new InvalidInputException("cannot back up to " + file + ": it already exists");
    }
    draft(
        file,
        path -> {
          if (engine instanceof PostgresEngine postgres) {
            try (SqliteFile copy = SqliteFile.open(path)) {
              layout.migrate(copy, 0);
              Transfer.down(postgres, copy);
            }
          } else {
            engine.update("VACUUM INTO ?", path.toString());
          }
          mark(path, Map.of(MARK, "true", TIME, Long.toString(now)));
        });
  }

  /** Puts a backup into a directory that has no ledger. */
  public static void restore(Path backup, Path directory, LedgerLayout layout) {
    requireFile(backup);
    PrivateFiles.createDirectory(directory);
    Path target = directory.resolve(Database.FILE_NAME);
    SqliteFile lock = Database.lock(directory);
    try (lock) {
      if (Files.exists(target) || Files.exists(Path.of(target + "-wal"))) {
        throw new InvalidInputException(
            directory + " already holds a ledger: restore into an empty directory");
      }
      draft(target, path -> copyChecked(backup, path, layout));
    }
  }

  /** Copies a backup, or any other file of a ledger, into an empty file, and marks the copy. */
  static void copyChecked(Path backup, Path copy, LedgerLayout layout) {
    requireFile(backup);
    try (SqliteFile source = SqliteFile.open(backup)) {
      if (layout.checkVersion(source) == 0) {
        throw new InvalidInputException("cannot restore " + backup + ": it is empty");
      }
      if (!source.query("PRAGMA quick_check", row -> row.getString(1)).equals(List.of("ok"))) {
        throw new InvalidInputException("cannot restore " + backup + ": it is damaged");
      }
      source.update("VACUUM INTO ?", copy.toString());
    }
    mark(copy, Map.of(MARK, "true"));
  }

  private static void requireFile(Path backup) {
    if (!Files.isRegularFile(backup)) {
      throw new InvalidInputException("cannot restore " + backup + ": there is no such file");
    }
  }

  private static void mark(Path file, Map<String, String> settings) {
    try (SqliteFile copy = SqliteFile.open(file)) {
      settings.forEach((name, value) -> copy.update(Ledger.PUT_SETTING, name, value));
    }
  }

  /** A copy gets its name only once it is complete and marked. */
  private static void draft(Path file, Consumer<Path> write) {
    try (DraftFile draft = DraftFile.beside(file)) {
      write.accept(draft.path());
      draft.commit();
    } catch (IOException e) {
      throw new ZephException("cannot write " + file + ": " + e, e);
    }
  }
}
