package io.zeph.party.internal.ledger;

import io.zeph.crypto.internal.Bytes;
import java.util.List;

/**
 * Keeps messages until the broker has them. It is for those that no input, read again after a
 * crash, would bring back.
 */
public final class LedgerOutbox {
  public static final String TABLE = "outbox";

  /** A stored message, and the number under which to report its delivery. */
  public record Entry(long id, OutgoingRecord message) {}

  private final Ledger ledger;

  public LedgerOutbox(Ledger ledger) {
    this.ledger = ledger;
  }

  public void add(OutgoingRecord message) {
    ledger.update(
        "INSERT INTO outbox (topic, record_key, message) VALUES (?, ?, ?)",
        message.topic(),
        message.key(),
        message.value());
  }

  public List<Entry> pending() {
    return ledger.query(
        "SELECT id, topic, record_key, message FROM outbox ORDER BY id",
        row ->
            new Entry(
                row.getLong(1),
                new OutgoingRecord(row.getString(2), row.getString(3), Bytes.of(row.getBytes(4)))));
  }

  /** The id of the newest pending entry, or 0. */
  public long newest() {
    return ledger.query("SELECT max(id) FROM outbox", row -> row.getLong(1)).get(0);
  }

  /** The id of the oldest pending entry, or the largest number. */
  public long oldest() {
    return ledger
        .query("SELECT ifnull(min(id), ?) FROM outbox", row -> row.getLong(1), Long.MAX_VALUE)
        .get(0);
  }

  public void dropReplies() {
    ledger.update("DELETE FROM outbox WHERE topic LIKE '%.replies'");
  }

  public void removeThrough(long id) {
    ledger.update("DELETE FROM outbox WHERE id <= ?", id);
  }
}
