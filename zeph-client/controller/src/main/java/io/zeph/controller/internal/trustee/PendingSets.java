package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.SetPart;
import java.util.List;
import java.util.Optional;

/** Signed sets that lack a part, or whose window has not begun. */
final class PendingSets {
  /** Bounds the room that sets take up which the service never completes. */
  private static final int MAX_PARTS = 4096;

  private final Context context;
  private final Ledger ledger;

  PendingSets(Context context) {
    this.context = context;
    this.ledger = context.ledger();
  }

  void add(Bytes setHash, SetPart part) {
    ledger.update(
        "INSERT OR IGNORE INTO set_part VALUES (?, ?, ?, ?)",
        setHash,
        part.number(),
        context.now(),
        SetPart.FORMAT.encode(part));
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

  List<SetPart.Header> headers() {
    return ledger.query(
        "SELECT message FROM set_part WHERE part = 0 ORDER BY rowid",
        row -> SetPart.FORMAT.decode(row.getBytes(1)).header());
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
    if (!ledger
        .query("SELECT 1 FROM set_part WHERE since < ? LIMIT 1", row -> true, before)
        .isEmpty()) {
      ledger.update("DELETE FROM set_part WHERE since < ?", before);
    }
  }
}
