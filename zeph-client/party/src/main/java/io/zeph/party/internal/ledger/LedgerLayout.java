package io.zeph.party.internal.ledger;

import io.zeph.shared.internal.wire.Format;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The format of a ledger: the party's own tables and those of some roles, under one version. */
public final class LedgerLayout {
  private final List<TableSet> sets;
  private final int version;

  public LedgerLayout(TableSet... roles) {
    sets = Stream.concat(Stream.of(PartyTables.ALL), Stream.of(roles)).toList();
    version = sets.stream().mapToInt(set -> set.migrations().size()).max().orElseThrow();
  }

  boolean isLocal(String table) {
    return sets.stream().anyMatch(set -> set.local().contains(table));
  }

  /** Refuses a ledger that this release cannot read, and gives its version: 0 if it is empty. */
  int checkVersion(Engine engine) {
    OptionalLong stored = engine.version();
    long found = stored.orElse(0);
    if (stored.isPresent() && (found < 1 || found > version)) {
      throw new LedgerException(
          Format.unreadable("the ledger " + engine.name(), found, version), null);
    }
    return (int) found;
  }

  boolean isNewest(Engine engine) {
    return checkVersion(engine) == version;
  }

  /** Runs the steps after a version in one transaction, so that a crash leaves the old ledger. */
  void migrate(Engine engine, int from) {
    if (from == version) {
      return;
    }
    engine.begin();
    for (int step = from; step < version; step++) {
      for (TableSet set : sets) {
        if (step < set.migrations().size()) {
          set.migrations().get(step).forEach(engine::execute);
        }
      }
    }
    engine.setVersion(version);
    engine.commit();
  }
}
