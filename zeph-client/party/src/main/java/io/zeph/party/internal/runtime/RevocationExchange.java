package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.revocation.Assembly;
import io.zeph.shared.internal.revocation.Notice;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The issuer's revocation lists, as one party holds them. It keeps them in its ledger, offers those
 * that the transformer lacks, and asks for those that it lacks itself. The caller commits what this
 * writes. A list carries the issuer's signature, so it stays in force even if that commit fails.
 */
public final class RevocationExchange {
  /** What was offered or asked for in vain is tried again after this. */
  private static final long RETRY_MILLIS = Duration.ofMinutes(50).toMillis();

  private final PartyContext context;
  private final Ledger ledger;
  private Assembly assembly = new Assembly();

  /** For each list in the ledger, whether the transformer's last summary named it. */
  private final Map<Bytes, Boolean> published = new HashMap<>();

  private final Map<Bytes, Long> offeredAt = new HashMap<>();
  private final Map<Bytes, Long> askedAt = new HashMap<>();

  RevocationExchange(PartyContext context, Ledger ledger) {
    this.context = context;
    this.ledger = ledger;
  }

  /** Reads the ledger, and adds to it what the operator has configured. */
  public void load() {
    record Row(Bytes der, boolean published) {}
    assembly = new Assembly();
    Stream.of(published, offeredAt, askedAt).forEach(Map::clear);
    for (Row row :
        ledger.query(
            "SELECT der, published FROM revocation_list",
            row -> new Row(Bytes.of(row.getBytes(1)), row.getBoolean(2)))) {
      // One that fails is from an issuer that was pinned before.
      context.learn(row.der()).ifPresent(id -> published.put(id, row.published()));
    }
    save();
  }

  /** Stores and offers what the operator has added. */
  public void save() {
    store();
    offerDue();
  }

  /** Takes a {@link Notice}. Returns whether there is a new list. */
  public boolean receive(byte[] message) {
    Notice notice = Notice.FORMAT.decode(message);
    if (notice instanceof Notice.Summary summary) {
      onSummary(summary);
    }
    Optional<Bytes> der =
        notice instanceof Notice.Part part ? assembly.add(part) : Optional.empty();
    Optional<Bytes> id = der.flatMap(context::learn);
    if (der.isPresent() && id.isEmpty()) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
    }
    // A list from the transformer is only offered back if its next summary leaves the list out.
    id.filter(each -> !published.containsKey(each))
        .ifPresent(each -> offeredAt.put(each, context.now()));
    return id.isPresent() && store();
  }

  public void offerDue() {
    for (RevocationList list : context.revocations().lists()) {
      if (!published.getOrDefault(list.id(), false) && isDue(offeredAt, list.id())) {
        Notice.Part.of(list).forEach(this::send);
      }
    }
  }

  private void onSummary(Notice.Summary summary) {
    if (!summary.isSignedBy(context.service().keys(), context.settings().topics())) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return;
    }
    for (Map.Entry<Bytes, Boolean> stored : published.entrySet()) {
      boolean named = summary.lists().contains(stored.getKey());
      // Only once: anybody can send old summaries again, and each write journals the whole list.
      if (!stored.setValue(named) && named) {
        ledger.update(
            "UPDATE revocation_list SET published = 1 WHERE id = ? AND published = 0",
            stored.getKey());
      }
    }
    offerDue();
    askedAt.keySet().retainAll(summary.lists());
    boolean wanted = false;
    for (Bytes id : summary.lists()) {
      wanted |= !published.containsKey(id) && isDue(askedAt, id);
    }
    if (wanted) {
      send(new Notice.Wanted(summary.audience()));
    }
  }

  /** Makes the ledger hold the lists that are in force. Returns whether one is new to it. */
  private boolean store() {
    Revocations held = context.revocations();
    List<RevocationList> added =
        held.lists().stream().filter(list -> !published.containsKey(list.id())).toList();
    for (RevocationList list : added) {
      ledger.update(
          "INSERT OR REPLACE INTO revocation_list VALUES (?, ?, 0)", list.id(), list.der());
      published.put(list.id(), false);
    }
    for (Bytes id : List.copyOf(published.keySet())) {
      if (!held.holds(id)) {
        ledger.update("DELETE FROM revocation_list WHERE id = ?", id);
        published.remove(id);
      }
    }
    offeredAt.keySet().retainAll(published.keySet());
    return !added.isEmpty();
  }

  /** Whether to try again now. If so, it records the attempt. */
  private boolean isDue(Map<Bytes, Long> attempts, Bytes list) {
    Long last = attempts.get(list);
    boolean due = last == null || Math.abs(context.now() - last) >= RETRY_MILLIS;
    if (due) {
      attempts.put(list, context.now());
    }
    return due;
  }

  private void send(Notice notice) {
    Bytes message = Bytes.wrap(Notice.FORMAT.encode(notice));
    context
        .outbox()
        .add(new OutgoingRecord(context.settings().topics().replies(), "revocations", message));
  }
}
