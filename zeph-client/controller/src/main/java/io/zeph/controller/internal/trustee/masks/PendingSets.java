package io.zeph.controller.internal.trustee.masks;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.SetPart;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Signed sets that lack a part, or whose window has not begun. */
final class PendingSets {
  /** Bounds the room that sets take up which the service never completes. */
  private static final int MAX_PARTS = 4096;

  private final PartyContext context;
  private final Ledger ledger;

  PendingSets(PartyContext context) {
    this.context = context;
    this.ledger = context.ledger();
  }

  void add(SetPart.Received received) {
    ledger.update(
        "INSERT OR IGNORE INTO set_part VALUES (?, ?, ?, ?)",
        received.setHash(),
        received.part().number(),
        context.now(),
        received.message());
    ledger.update(
        "DELETE FROM set_part WHERE rowid <= (SELECT max(rowid) FROM set_part) - ?", MAX_PARTS);
  }

  /** The descriptors of a set, once it has all its parts. */
  Optional<List<Descriptor>> whole(Bytes setHash, int parts) {
    if (ledger
            .query(
                "SELECT count(*) FROM set_part WHERE set_hash = ?", row -> row.getInt(1), setHash)
            .get(0)
        < parts) {
      return Optional.empty();
    }
    return Optional.of(
        ledger
            .query(
                "SELECT message FROM set_part WHERE set_hash = ? ORDER BY part",
                row -> SetPart.FORMAT.decode(row.getBytes(1)),
                setHash)
            .stream()
            .flatMap(part -> part.descriptors().stream())
            .toList());
  }

  Map<Bytes, SetPart.Header> headers() {
    Map<Bytes, SetPart.Header> headers = new LinkedHashMap<>();
    ledger
        .query(
            "SELECT set_hash, message FROM set_part WHERE part = 0 ORDER BY rowid",
            row -> Map.entry(Bytes.of(row.getBytes(1)), SetPart.FORMAT.decode(row.getBytes(2))))
        .forEach(first -> headers.put(first.getKey(), first.getValue().header()));
    return headers;
  }

  int count() {
    return ledger
        .query("SELECT count(DISTINCT set_hash) FROM set_part", row -> row.getInt(1))
        .get(0);
  }

  void remove(Bytes setHash) {
    ledger.update("DELETE FROM set_part WHERE set_hash = ?", setHash);
  }

  void expire() {
    long before = context.now() - context.settings().reservationTimeout().toMillis();
    if (context.mayExpire()
        && ledger.exists("SELECT 1 FROM set_part WHERE since < ? LIMIT 1", before)) {
      ledger.update("DELETE FROM set_part WHERE since < ?", before);
    }
  }
}
