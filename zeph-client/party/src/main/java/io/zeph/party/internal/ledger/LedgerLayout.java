package io.zeph.party.internal.ledger;

import io.zeph.shared.internal.wire.Format;
import java.util.List;
import java.util.stream.Stream;

/**
 * The format of a ledger file: the party's own tables and those of some roles, under one version.
 */
public final class LedgerLayout {
  /** "Zeph" in ASCII. */
  private static final int APPLICATION_ID = 0x5a657068;

  private final List<TableSet> sets;
  private final int version;

  public LedgerLayout(TableSet... roles) {
    sets = Stream.concat(Stream.of(PartyTables.ALL), Stream.of(roles)).toList();
    version = sets.stream().mapToInt(set -> set.migrations().size()).max().orElseThrow();
  }

  boolean isLocal(String table) {
    return sets.stream().anyMatch(set -> set.local().contains(table));
  }

  /**
   * Refuses a file that this release cannot read, and gives its version: 0 if it is still empty.
   */
  int checkVersion(SqliteFile file) {
    if (file.number("SELECT count(*) FROM sqlite_schema") == 0) {
      return 0;
    }
    if (file.number("PRAGMA application_id") != APPLICATION_ID) {
      throw new LedgerException(file.name() + " is not a Zeph ledger", null);
    }
    long found = file.number("PRAGMA user_version");
    if (found < 1 || found > version) {
      throw new LedgerException(
          Format.unreadable("the ledger " + file.name(), found, version), null);
    }
    return (int) found;
  }

  /** Runs the steps after a version in one transaction, so that a crash leaves the old ledger. */
  void migrate(SqliteFile file, int from) {
    if (from == version) {
      return;
    }
    file.execute("BEGIN IMMEDIATE");
    for (int step = from; step < version; step++) {
      for (TableSet set : sets) {
        if (step < set.migrations().size()) {
          set.migrations().get(step).forEach(file::execute);
        }
      }
    }
    file.execute("PRAGMA application_id = " + APPLICATION_ID);
    file.execute("PRAGMA user_version = " + version);
    file.execute("COMMIT");
  }
}
