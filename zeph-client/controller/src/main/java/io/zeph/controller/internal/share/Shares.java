package io.zeph.controller.internal.share;

import io.zeph.controller.internal.ledger.Ledger;
import java.util.List;
import java.util.OptionalLong;

/** The ledger's table of shares. */
record Shares(Ledger ledger) {
  /** A share with no {@code dueAt} has no more keys to release. */
  void put(Share share, OptionalLong dueAt) {
    ledger.update(
        "INSERT OR REPLACE INTO share VALUES (?, ?, ?, nullif(?, -1), ?)",
        share.owner(),
        share.view(),
        share.stream(),
        dueAt.orElse(-1),
        Share.FORMAT.encode(share));
  }

  List<Share> ofOwner(String owner) {
    return where("owner = ? ORDER BY view_name, stream", owner);
  }

  List<Share> ofView(String owner, String view) {
    return where("owner = ? AND view_name = ?", owner, view);
  }

  List<Share> due(long now, int most) {
    return where("due_at <= ? ORDER BY due_at LIMIT ?", now, most);
  }

  private List<Share> where(String condition, Object... arguments) {
    return ledger.query(
        "SELECT terms FROM share WHERE " + condition,
        row -> Share.FORMAT.decode(row.getBytes(1)),
        arguments);
  }
}
