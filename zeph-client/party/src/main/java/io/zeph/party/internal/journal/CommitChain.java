package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.LedgerTable;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the commits that a restore must not lose. Each is stored with its journal entry, then
 * moves the witness, and then goes to the journal. Only after that may anything be sent that
 * follows from it. Not thread-safe, but for {@link #publish}.
 */
public final class CommitChain {

  private static final String SUPERSEDED =
      "another copy of this ledger has gone on, so this one must not run. If the other is gone for"
          + " good, restore its backup, or this ledger.db, into an empty directory";

  private static final String RENEWED_AT = "journal renewed at";
  private static final long RENEW_EVERY_MILLIS = Duration.ofDays(1).toMillis();

  private record Stored(ChainHead head, long offset, boolean superseded) {}

  private final Ledger ledger;
  private final SecureRandom random;
  private final ChangeCapture changes;
  private final JournalKey key;
  private final EntryCodec entries;
  private final JournalWriter publisher;
  private final Recovery recovery;
  private final PartyKeyStore.@Nullable Witness witness;

  private final Object publishing = new Object();

  /**
   * The newest commit. After a first start or a catch-up, it is durable only from the next commit
   * on.
   */
  private ChainHead head;

  private boolean durable;
  private long highest;

  private @Nullable ChainHead witnessed;
  private JournalWriter.@Nullable Progress saved;
  private volatile @Nullable String stopped;

  /**
   * Catches up, in a transaction that the first {@link #commit} ends.
   *
   * @param oldestSeed of the keys that the ledger holds, for one that has no chain yet
   */
  public CommitChain(
      Ledger ledger,
      PartyKeyStore keyStore,
      JournalLog log,
      Tenants tenants,
      Supplier<Optional<Secret>> oldestSeed,
      SecureRandom random,
      long now) {
    this.ledger = ledger;
    this.random = random;
    changes = new ChangeCapture(ledger, tenants);
    witness = keyStore.witness().orElse(null);
    key = JournalKey.open(ledger, keyStore, changes, oldestSeed, random);
    Stored stored = read();
    if (stored.superseded() && ledger.setting(Backups.MARK).isEmpty()) {
      throw new SupersededException(SUPERSEDED);
    }
    entries = key.entries();
    witnessed = readWitness();
    long offset = key.isUnused() ? log.end(entries.ledger()) : stored.offset();
    CatchUp.Outcome outcome =
        new CatchUp(ledger, changes, entries, log, keyStore)
            .run(stored.head(), witnessed, unsent(), offset, now);
    recovery = outcome.recovery();
    head = outcome.head();
    highest = outcome.highest();
    durable = !recovery.restored() && head.number() != 0;
    publisher = new JournalWriter(log, entries, outcome.progress());
    ledger.update(
        "UPDATE chain SET number = ?, hash = ?, superseded = 0", head.number(), head.hash());
    if (recovery.loss() != null || head.number() == 0) {
      ledger.putSetting(RENEWED_AT, Long.toString(now));
    }
    if (recovery.loss() != null) {
      // Stored messages may come from commits that another copy has overtaken, and must not be
      // sent.
      ledger.update("DELETE FROM answer");
      new LedgerOutbox(ledger).dropReplies();
      tenants.dropUnsentMessages(ledger);
    }
  }

  public Recovery recovery() {
    return recovery;
  }

  public Secret derive(String label) {
    return key.derive(label);
  }

  /** The number of the newest commit. */
  public long committed() {
    return head.number();
  }

  /** The number up to which the journal has all commits. Thread-safe. */
  public long published() {
    return publisher.progress().number();
  }

  public void requireRunning() {
    String reason = stopped;
    if (reason != null) {
      throw new SupersededException(reason);
    }
  }

  /**
   * Commits the ledger's transaction, and moves the witness.
   *
   * @param seeds gives the seed of the tenant with a key id
   */
  public void commit(Function<String, Secret> seeds) {
    if (!ledger.isWriting()) {
      return;
    }
    ChainHead next = head;
    if (changes.any()) {
      // A copy that ran two commits ahead could no longer tell that it has lost the witness.
      advanceWitness();
      next = store(entries.seal(highest + 1, head, seal(changes.take(), seeds), random));
    }
    JournalWriter.Progress progress = forgetPublished();
    ledger.commit();
    saved = progress;
    head = next;
    highest = next.number();
    durable = true;

    advanceWitness();
  }

  /**
   * Causes an entry once a day. A backup can only catch up while the journal holds its last commit.
   */
  public void renewIfDue(long now) {
    long last = Long.parseLong(ledger.setting(RENEWED_AT).orElse("0"));
    if (Math.abs(now - last) >= RENEW_EVERY_MILLIS) {
      ledger.putSetting(RENEWED_AT, Long.toString(now));
    }
  }

  /** Drops the entries that the journal has. Until then, a start finds them there. */
  public void tidy() {
    forgetPublished();
  }

  /**
   * Returns once the journal has all commits so far. It holds the lock that guards this chain only
   * while it does not wait for the brokers.
   */
  public void publish(Object guard) {
    synchronized (publishing) {
      long wanted;
      synchronized (guard) {
        requireRunning();
        advanceWitness();
        wanted = head.number();
      }
      while (published() < wanted) {
        EntryCodec.Entry entry;
        synchronized (guard) {
          entry = entryAfter(published());
        }
        if (!publisher.write(entry)) {
          synchronized (guard) {
            throw supersede();
          }
        }
      }
    }
  }

  private Commit seal(ChangeCapture.Taken taken, Function<String, Secret> seeds) {

    if (!taken.owned().isEmpty()) {
      key.store();
    }

    List<Commit.Section> sections = new ArrayList<>(taken.owned().size());
    taken
        .owned()
        .forEach(
            (keyId, rows) -> {
              Secret key = Commit.sectionKey(seeds.apply(keyId));
              byte[] sealed =
                  AtRestCipher.sealUnder(
                      key, JournalRow.Batch.FORMAT.encode(new JournalRow.Batch(rows)), random);
              sections.add(
                  new Commit.Section(
                      Bytes.fromHex(keyId), wrappedSeedIn(rows), Bytes.wrap(sealed)));
            });
    return new Commit(taken.erased(), taken.common(), sections, new LedgerOutbox(ledger).oldest());
  }

  /** Empty unless the tenant's own row is among them. */
  private Bytes wrappedSeedIn(List<JournalRow> rows) {
    Bytes wrappedSeed = Bytes.EMPTY;
    for (JournalRow row : rows) {
      if (changes.tenants().isTenantTable(row.table())) {
        LedgerTable table = Objects.requireNonNull(ledger.tables().get(row.table()));
        if (row.cells().get(table.columns().indexOf(Tenants.WRAPPED_SEED))
            instanceof JournalRow.Blob seed) {
          wrappedSeed = seed.bytes();
        }
      }
    }
    return wrappedSeed;
  }

  private ChainHead store(EntryCodec.Entry entry) {
    for (int part = 0; part < entry.records().size(); part++) {
      ledger.update(
          "INSERT INTO unsent_entry VALUES (?, ?, ?)",
          entry.number(),
          part,
          entry.records().get(part));
    }
    ChainHead next = entry.head();
    ledger.update("UPDATE chain SET number = ?, hash = ?", next.number(), next.hash());
    return next;
  }

  private JournalWriter.Progress forgetPublished() {
    JournalWriter.Progress progress = publisher.progress();
    if (!progress.equals(saved)) {
      ledger.update("DELETE FROM unsent_entry WHERE number <= ?", progress.number());
      ledger.update("UPDATE chain SET next_offset = ?", progress.offset());
    }
    return progress;
  }

  private EntryCodec.Entry entryAfter(long number) {
    long next =
        ledger
            .query(
                "SELECT min(number) FROM unsent_entry WHERE number > ?",
                row -> row.getLong(1),
                number)
            .get(0);
    return new EntryCodec.Entry(
        next,
        ledger.query(
            "SELECT record FROM unsent_entry WHERE number = ? ORDER BY part",
            row -> Bytes.wrap(row.getBytes(1)),
            next));
  }

  private List<ChainHead> unsent() {
    return ledger.query(
        "SELECT number, record FROM unsent_entry e WHERE part = (SELECT max(part) FROM unsent_entry"
            + " WHERE number = e.number) ORDER BY number",
        row -> new ChainHead(row.getLong(1), EntryCodec.hash(row.getBytes(2))));
  }

  private void advanceWitness() {
    if (witness == null || !durable || head.equals(witnessed)) {
      return;
    }
    byte[] expected = witnessed == null ? null : ChainHead.FORMAT.encode(witnessed);
    if (!witness.compareAndSet(entries.ledger(), expected, ChainHead.FORMAT.encode(head))) {
      // An earlier try may have got through, although it threw.
      ChainHead found = readWitness();
      if (found == null || (witnessed != null && found.number() < witnessed.number())) {
        stopped = "the witness in the key store has gone back since the ledger was opened";
        throw new SupersededException(stopped);
      }
      if (!found.equals(head)) {
        throw supersede();
      }
    }
    witnessed = head;
  }

  private @Nullable ChainHead readWitness() {
    return witness == null
        ? null
        : witness.read(entries.ledger()).map(ChainHead.FORMAT::decode).orElse(null);
  }

  /**
   * Stops this copy for good. Otherwise a restart would take the witness back from the copy that
   * runs.
   */
  private SupersededException supersede() {
    stopped = SUPERSEDED;
    ledger.rollback();
    ledger.update("UPDATE chain SET superseded = 1");
    ledger.commit();
    return new SupersededException(SUPERSEDED);
  }

  private Stored read() {
    return ledger
        .query(
            "SELECT number, hash, next_offset, superseded FROM chain",
            row ->
                new Stored(
                    new ChainHead(row.getLong(1), Bytes.wrap(row.getBytes(2))),
                    row.getLong(3),
                    row.getBoolean(4)))
        .get(0);
  }
}
