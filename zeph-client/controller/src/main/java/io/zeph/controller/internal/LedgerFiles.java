package io.zeph.controller.internal;

import io.zeph.controller.internal.trustee.TrusteeTables;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.ledger.LedgerLayout;
import io.zeph.party.internal.ledger.PostgresSettings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Opens the ledgers of controllers and trustees. Since release 0.1.0 both have one format, in which
 * each role leaves the other's tables empty. This is the only class that knows both.
 */
public final class LedgerFiles {
  static final LedgerLayout LAYOUT = new LedgerLayout(ControllerTables.ALL, TrusteeTables.ALL);

  private LedgerFiles() {}

  public static Database open(Path directory) {
    return Database.open(directory, LAYOUT);
  }

  /** In the directory, unless PostgreSQL is given. */
  public static LedgerHome home(Path directory, @Nullable PostgresSettings postgres) {
    return new LedgerHome(directory, postgres, LAYOUT);
  }

  public static Database inMemory() {
    return Database.inMemory(LAYOUT);
  }

  public static void restore(Path backup, Path directory) {
    Backups.restore(backup, directory, LAYOUT);
  }
}
