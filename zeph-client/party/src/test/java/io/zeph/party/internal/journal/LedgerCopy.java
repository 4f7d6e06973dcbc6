package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LocalPostgres;
import io.zeph.shared.ZephException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A ledger with its chain, and one journalled value in place of a party's state. */
final class LedgerCopy implements PartyKeyStore, PartyKeyStore.Witness {
  private static final String VALUE = "value";

  final Database database = LocalPostgres.emptyLedger(OwnerTable.LAYOUT);
  final List<String> seedsAsked = new ArrayList<>();
  MemoryKeyStore keys;
  JournalLog log;
  boolean keyStoreDown;
  boolean hasWitness = true;
  long now = 1_900_000_000_000L;
  Ledger ledger = new Ledger(database);
  CommitChain chain;
  private final SecureRandom random;

  LedgerCopy(MemoryKeyStore keys, JournalLog log, SecureRandom random) {
    this.keys = keys;
    this.log = log;
    this.random = random;
  }

  Recovery open() {
    ledger.rollback();
    ledger = new Ledger(database);
    chain = new CommitChain(ledger, this, log, new OwnerTable(), Optional::empty, random, now);
    commit();
    return chain.recovery();
  }

  void commit() {
    chain.commit(
        keyId -> {
          seedsAsked.add(keyId);
          return seed();
        });
  }

  void commit(String value) {
    ledger.putSetting(VALUE, value);
    commit();
  }

  void publish() {
    chain.publish(this);
  }

  void release(String... values) {
    for (String value : values) {
      commit(value);
      publish();
    }
  }

  String value() {
    return ledger.setting(VALUE).orElse("");
  }

  void addOwner(String keyId) {
    ledger.update("INSERT INTO owner VALUES (?, ?)", keyId, wrap(keyId, seed().expose()));
    commit();
  }

  long rows(String table) {
    return ledger.query("SELECT count(*) FROM " + table, row -> row.getLong(1)).get(0);
  }

  /** Not yet opened. It shares the key store and the journal. */
  LedgerCopy copy() {
    LedgerCopy copy = new LedgerCopy(keys, log, random);
    copy.hasWitness = hasWitness;
    for (String table : List.of("setting", "chain", "unsent_entry", "owner")) {
      for (Object[] cells :
          ledger.query(
              "SELECT * FROM " + table,
              row -> {
                Object[] found = new Object[row.getMetaData().getColumnCount()];
                for (int i = 0; i < found.length; i++) {
                  found[i] = row.getObject(i + 1);
                }
                return found;
              })) {
        String slots = String.join(", ", Collections.nCopies(cells.length, "?"));
        copy.ledger.update("INSERT OR REPLACE INTO " + table + " VALUES (" + slots + ")", cells);
      }
    }
    copy.ledger.commit();
    copy.ledger = new Ledger(copy.database);
    return copy;
  }

  LedgerCopy copyWithItsKeyStore() {
    LedgerCopy copy = copy();
    copy.keys = keys.copy();
    return copy;
  }

  LedgerCopy backUp() {
    chain.tidy();
    commit();
    LedgerCopy copy = copy();
    copy.ledger.putSetting(Backups.MARK, "true");
    copy.ledger.putSetting("backup made at", Long.toString(now));
    copy.ledger.commit();
    return copy;
  }

  @Override
  public byte[] wrap(String keyId, byte[] key) {
    return reach().wrap(keyId, key);
  }

  @Override
  public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
    return keys.unwrap(keyId, wrapped);
  }

  @Override
  public Optional<Witness> witness() {
    return hasWitness ? Optional.of(this) : Optional.empty();
  }

  @Override
  public Optional<byte[]> read(String ledgerId) {
    return keys.read(ledgerId);
  }

  @Override
  public boolean compareAndSet(String ledgerId, byte[] expected, byte[] next) {
    return reach().compareAndSet(ledgerId, expected, next);
  }

  private MemoryKeyStore reach() {
    if (keyStoreDown) {
      throw new ZephException("down");
    }
    return keys;
  }

  private static Secret seed() {
    return Secret.of(new byte[32]);
  }
}
