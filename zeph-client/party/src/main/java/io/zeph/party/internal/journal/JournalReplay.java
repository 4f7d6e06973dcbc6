package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.shared.ZephException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes the commits of a path through the journal into a ledger that lacks them. */
final class JournalReplay implements JournalLog.Reader {
  private final Ledger ledger;
  private final ChangeCapture changes;
  private final EntryCodec entries;
  private final PartyKeyStore keyStore;
  private final JournalScan scan;
  private final Deque<ChainHead> remaining;

  /** Only the next entry's, since a large journal does not fit in memory. */
  private final Map<Bytes, byte[]> parts = new HashMap<>();

  /** By key id, and empty for a tenant whose key is destroyed. */
  private final Map<String, Optional<Secret>> keys = new HashMap<>();

  private final Map<String, byte[]> wrappedSeeds;
  private ChainHead reached;

  JournalReplay(
      Ledger ledger,
      ChangeCapture changes,
      EntryCodec entries,
      PartyKeyStore keyStore,
      JournalScan scan,
      ChainHead start,
      List<ChainHead> path) {
    this.scan = scan;
    this.ledger = ledger;
    this.changes = changes;
    this.entries = entries;
    this.keyStore = keyStore;
    this.remaining = new ArrayDeque<>(path);
    this.reached = start;
    this.wrappedSeeds = changes.tenants().wrappedSeeds(ledger);
    keyStore.prefetch(() -> wrappedSeeds);
  }

  /** The last commit that the ledger now has. */
  ChainHead reached() {
    return reached;
  }

  @Override
  public void accept(long offset, byte[] record) {
    ChainHead next = remaining.peek();
    Bytes hash = EntryCodec.hash(record);
    if (next == null || !hash.equals(next.hash())) {
      if (next != null && scan.partsOf(next).contains(hash)) {
        entries.part(record).ifPresent(part -> parts.put(hash, part));
      }
      return;
    }
    EntryCodec.Header header = entries.header(record).orElseThrow();
    EntryCodec.assemble(header, parts)
        .ifPresent(
            commit -> {
              apply(commit);
              parts.clear();
              reached = remaining.remove();
            });
  }

  private void apply(Commit commit) {
    commit.erased().forEach(keyId -> changes.tenants().erase(ledger, keyId));
    new LedgerOutbox(ledger).removeThrough(commit.undelivered() - 1);
    commit.common().forEach(changes::apply);
    for (Commit.Section section : commit.sections()) {
      keyOf(section)
          .ifPresent(
              key ->
                  JournalRow.Batch.FORMAT
                      .decode(
                          AtRestCipher.openUnder(key, section.sealedRows().toArray())
                              .orElseThrow(
                                  () ->
                                      new ZephException(
                                          "the key store gives another key for "
                                              + section.keyId().hex()
                                              + " than the journal was written under")))
                      .rows()
                      .forEach(changes::apply));
    }
    changes.clear();
  }

  private Optional<Secret> keyOf(Commit.Section section) {
    return keys.computeIfAbsent(
        section.keyId().hex(),
        keyId ->
            keyStore
                .unwrap(keyId, wrappedSeeds.getOrDefault(keyId, section.wrappedSeed().toArray()))
                .map(Secret::of)
                .map(Commit::sectionKey));
  }
}
