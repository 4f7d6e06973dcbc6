package io.zeph.party.internal.journal;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerTable;
import java.util.Map;

/**
 * Tells the journal which rows belong to a tenant, such as one of a controller's owners. Those rows
 * are encrypted under the tenant's own key, so destroying that key erases them from the journal.
 */
public interface Tenants {
  /** The column of the tenant table that holds a tenant's key, as the key store has wrapped it. */
  String WRAPPED_SEED = "wrapped_seed";

  /** For a role whose rows are all its own. */
  Tenants NONE =
      new Tenants() {
        @Override
        public boolean isTenantTable(String table) {
          return false;
        }

        @Override
        public String keyIdOf(LedgerTable table, String row) {
          return "NULL";
        }

        @Override
        public Map<String, byte[]> wrappedSeeds(Ledger ledger) {
          return Map.of();
        }

        @Override
        public void erase(Ledger ledger, String keyId) {}

        @Override
        public void dropUnsentMessages(Ledger ledger) {}
      };

  /** Whether a table has one row for each tenant. Deleting that row erases the tenant. */
  boolean isTenantTable(String table);

  /**
   * SQL for the key id of the tenant to whom a row belongs, which is NULL if there is none.
   *
   * @param row what a trigger calls the row: OLD or NEW
   */
  String keyIdOf(LedgerTable table, String row);

  /** By key id. */
  Map<String, byte[]> wrappedSeeds(Ledger ledger);

  /** Repeats an erasure that the journal records. */
  void erase(Ledger ledger, String keyId);

  /** Takes the messages of all present tenants out of the outbox. Those of erased ones stay. */
  void dropUnsentMessages(Ledger ledger);
}
