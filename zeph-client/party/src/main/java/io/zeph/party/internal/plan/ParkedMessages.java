package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import java.util.List;

/** Requests and sets that wait in the ledger until their plan's roster has been checked. */
final class ParkedMessages {

  /** Bounds the room that they take up if a roster never comes. The service asks again later. */
  private static final int MAX_MESSAGES = 16_384;

  private final Ledger ledger;

  ParkedMessages(Ledger ledger) {
    this.ledger = ledger;
  }

  void add(Bytes plan, byte[] message) {
    ledger.update("INSERT INTO parked (plan, message) VALUES (?, ?)", plan, message);
    ledger.update("DELETE FROM parked WHERE id <= (SELECT max(id) FROM parked) - ?", MAX_MESSAGES);
  }

  /** Removes a plan's messages, and returns them in the order in which they came. */
  List<byte[]> take(Bytes plan) {
    List<byte[]> messages =
        ledger.query(
            "SELECT message FROM parked WHERE plan = ? ORDER BY id", row -> row.getBytes(1), plan);
    if (!messages.isEmpty()) {
      ledger.update("DELETE FROM parked WHERE plan = ?", plan);
    }
    return messages;
  }
}
