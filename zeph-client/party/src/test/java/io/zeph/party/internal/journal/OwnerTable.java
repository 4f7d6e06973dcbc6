package io.zeph.party.internal.journal;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerLayout;
import io.zeph.party.internal.ledger.LedgerTable;
import io.zeph.party.internal.ledger.TableSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The least that a role with tenants has: a table of them, and no other rows of theirs. */
final class OwnerTable implements Tenants {
  static final LedgerLayout LAYOUT =
      new LedgerLayout(
          new TableSet(
              List.of(List.of("CREATE TABLE owner (key_id TEXT PRIMARY KEY, wrapped_seed BLOB)")),
              Set.of()));

  @Override
  public boolean isTenantTable(String table) {
    return table.equals("owner");
  }

  @Override
  public String keyIdOf(LedgerTable table, String row) {
    return isTenantTable(table.name()) ? row + ".key_id" : "NULL";
  }

  @Override
  public Map<String, byte[]> wrappedSeeds(Ledger ledger) {
    return ledger
        .query("SELECT * FROM owner", row -> Map.entry(row.getString(1), row.getBytes(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public void erase(Ledger ledger, String keyId) {
    ledger.update("DELETE FROM owner WHERE key_id = ?", keyId);
  }

  @Override
  public void dropUnsentMessages(Ledger ledger) {}
}
