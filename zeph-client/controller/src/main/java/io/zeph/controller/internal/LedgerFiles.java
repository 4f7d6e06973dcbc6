package io.zeph.controller.internal;

import io.zeph.controller.internal.trustee.TrusteeTables;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerLayout;
import java.nio.file.Path;

/**
 * Opens the ledger files of controllers and trustees. Since release 0.1.0 both have one format, in
 * which each role leaves the other's tables empty. This is the only class that knows both.
 */
public final class LedgerFiles {
  private static final LedgerLayout LAYOUT =
      new LedgerLayout(ControllerTables.ALL, TrusteeTables.ALL);

  private LedgerFiles() {}

  public static Database open(Path directory) {
    return Database.open(directory, LAYOUT);
  }

  public static Database inMemory() {
    return Database.inMemory(LAYOUT);
  }

  public static void restore(Path backup, Path directory) {
    Backups.restore(backup, directory, LAYOUT);
  }
}
