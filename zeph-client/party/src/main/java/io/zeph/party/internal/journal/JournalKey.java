package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.ZephException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A ledger's id, and the key of its journal. A ledger without keys of its own or of a tenant has
 * nothing to protect, so it starts even if the key store is down or has been replaced.
 */
final class JournalKey {
  private static final Logger LOG = LoggerFactory.getLogger(JournalKey.class);
  private static final int ID_LENGTH = 16;
  private static final int KEY_LENGTH = 32;

  private final Ledger ledger;
  private final PartyKeyStore keyStore;
  private final Secret key;
  private final boolean unused;

  private JournalKey(Ledger ledger, PartyKeyStore keyStore, Secret key, boolean unused) {
    this.ledger = ledger;
    this.keyStore = keyStore;
    this.key = key;
    this.unused = unused;
  }

  /**
   * Begins a chain if the ledger has none, as after an upgrade from 0.1.0. Older copies of the
   * ledger must find the same chain, so its key is derived from a key that they share. The chain
   * starts from a hash of all rows, so only a copy in the very same state can follow it.
   */
  static JournalKey open(
      Ledger ledger,
      PartyKeyStore keyStore,
      ChangeCapture changes,
      Supplier<Optional<Secret>> oldestSeed,
      SecureRandom random) {
    try {
      Optional<Secret> stored = unwrap(ledger, keyStore);
      if (stored.isPresent()) {
        return new JournalKey(ledger, keyStore, stored.get(), false);
      }
    } catch (RuntimeException e) {
      if (ledger.setting(Backups.MARK).isPresent() || oldestSeed.get().isPresent()) {
        throw e;
      }
      LOG.warn("The ledger has no owners, and begins a new journal: {}", e.getMessage());
    }
    Optional<Secret> seed = oldestSeed.get();
    JournalKey made =
        new JournalKey(
            ledger,
            keyStore,
            seed.map(known -> Kdf.derive(known, "zeph/v1/journal-key", KEY_LENGTH))
                .orElseGet(() -> Secret.random(KEY_LENGTH, random)),
            seed.isEmpty());
    ledger.update("DELETE FROM chain");
    ledger.update("DELETE FROM unsent_entry");
    ledger.update(
        "INSERT INTO chain VALUES (?, NULL, 0, ?, 0, 0)", made.ledgerId(), changes.digest());
    changes.clear();
    try {
      made.store();
    } catch (RuntimeException e) {
      if (seed.isPresent()) {
        throw e;
      }
      LOG.warn("The key store is needed from the first owner on: {}", e.getMessage());
    }
    return made;
  }

  /** Whether it was just drawn at random, so that no copy can have written under it. */
  boolean isUnused() {
    return unused;
  }

  Secret derive(String label) {
    return Kdf.derive(key, label, KEY_LENGTH);
  }

  EntryCodec entries() {
    return new EntryCodec(ledgerId(), key);
  }

  /** Has the key store wrap it, unless it has. */
  void store() {
    if (ledger.exists("SELECT 1 FROM chain WHERE wrapped_key IS NULL")) {
      ledger.update("UPDATE chain SET wrapped_key = ?", keyStore.wrap(ledgerId(), key.expose()));
    }
  }

  private String ledgerId() {
    return Bytes.wrap(Kdf.derive(key, "zeph/v1/ledger-id", ID_LENGTH).expose()).hex();
  }

  private static Optional<Secret> unwrap(Ledger ledger, PartyKeyStore keyStore) {
    return ledger
        .query(
            "SELECT id, wrapped_key FROM chain WHERE wrapped_key IS NOT NULL",
            row -> Map.entry(row.getString(1), row.getBytes(2)))
        .stream()
        .findFirst()
        .map(stored -> unwrap(ledger, keyStore, stored.getKey(), stored.getValue()));
  }

  private static Secret unwrap(Ledger ledger, PartyKeyStore keyStore, String id, byte[] wrapped) {
    Secret key =
        keyStore
            .unwrap(id, wrapped)
            .map(Secret::of)
            .orElseThrow(
                () -> new ZephException("the key store lacks the key of the ledger's journal"));
    keyStore
        .rewrap(id, wrapped, key)
        .ifPresent(anew -> ledger.update("UPDATE chain SET wrapped_key = ?", anew));
    return key;
  }
}
