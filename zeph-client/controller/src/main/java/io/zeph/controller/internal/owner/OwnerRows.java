package io.zeph.controller.internal.owner;

import io.zeph.party.internal.journal.Tenants;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.LedgerTable;
import java.util.HashMap;
import java.util.Map;

/**
 * Says which rows of the ledger are an owner's: those whose column {@code owner} or {@code stream}
 * names the owner or one of its streams. They are encrypted under the owner's key in the journal,
 * and erased with the owner.
 */
public final class OwnerRows implements Tenants {
  private static final String OWNER = "owner";
  private static final String STREAM = "stream";

  /** Deletes all rows of an owner. */
  static void delete(Ledger ledger, String owner) {
    for (LedgerTable table : ledger.tables().values()) {
      if (table.name().equals(STREAM)) {
        continue;
      }
      if (table.columns().contains(OWNER)) {
        ledger.update("DELETE FROM " + table.name() + " WHERE owner = ?", owner);
      } else if (table.columns().contains(STREAM)) {
        deleteByStream(ledger, table.name(), owner);
      }
    }
    // These are not journalled, and so not among the tables above.
    deleteByStream(ledger, "proof_job", owner);
    deleteByStream(ledger, "rejection", owner);
    ledger.update("DELETE FROM stream WHERE owner = ?", owner);
    ledger.update("DELETE FROM owner WHERE name = ?", owner);
  }

  /** The key store is told after the commit, by {@link OwnerStore#destroyErasedKeys}. */
  static void markKeyForDestruction(Ledger ledger, String keyId) {
    ledger.update("INSERT OR IGNORE INTO doomed_key VALUES (?)", keyId);
  }

  @Override
  public boolean isTenantTable(String table) {
    return table.equals(OWNER);
  }

  @Override
  public String keyIdOf(LedgerTable table, String row) {
    if (isTenantTable(table.name())) {
      return row + ".key_id";
    }
    if (table.columns().contains(OWNER)) {
      return "(SELECT key_id FROM owner WHERE name = %s.owner)".formatted(row);
    }
    String stream = table.name().equals(LedgerOutbox.TABLE) ? "record_key" : STREAM;
    return table.columns().contains(stream)
        ? "(SELECT key_id FROM stream s JOIN owner o ON o.name = s.owner WHERE s.name = %s.%s)"
            .formatted(row, stream)
        : "NULL";
  }

  @Override
  public Map<String, byte[]> wrappedSeeds(Ledger ledger) {
    Map<String, byte[]> seeds = new HashMap<>();
    ledger
        .query(
            "SELECT key_id, wrapped_seed FROM owner",
            row -> Map.entry(row.getString(1), row.getBytes(2)))
        .forEach(owner -> seeds.put(owner.getKey(), owner.getValue()));
    return seeds;
  }

  @Override
  public void erase(Ledger ledger, String keyId) {
    ledger
        .query("SELECT name FROM owner WHERE key_id = ?", row -> row.getString(1), keyId)
        .forEach(owner -> delete(ledger, owner));
    // The key store may have been rolled back too.
    markKeyForDestruction(ledger, keyId);
  }

  @Override
  public void dropUnsentMessages(Ledger ledger) {
    ledger.update("DELETE FROM outbox WHERE record_key IN (SELECT name FROM stream)");
  }

  private static void deleteByStream(Ledger ledger, String table, String owner) {
    ledger.update(
        "DELETE FROM " + table + " WHERE stream IN (SELECT name FROM stream WHERE owner = ?)",
        owner);
  }
}
