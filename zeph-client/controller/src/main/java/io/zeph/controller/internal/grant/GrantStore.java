package io.zeph.controller.internal.grant;

import io.zeph.party.internal.ledger.Ledger;
import java.util.List;
import java.util.OptionalLong;

/** The ledger's table of grants. */
record GrantStore(Ledger ledger) {
  /** A grant with no {@code dueAt} has no more keys to release. */
  void put(StoredGrant grant, OptionalLong dueAt) {
    ledger.update(
        "INSERT OR REPLACE INTO share VALUES (?, ?, ?, nullif(?, -1), ?)",
        grant.owner(),
        grant.view(),
        grant.stream(),
        dueAt.orElse(-1),
        StoredGrant.FORMAT.encode(grant));
  }

  List<StoredGrant> ofOwner(String owner) {
    return where("owner = ? ORDER BY view_name, stream", owner);
  }

  List<StoredGrant> ofView(String owner, String view) {
    return where("owner = ? AND view_name = ? ORDER BY stream", owner, view);
  }

  List<StoredGrant> due(long now, int most) {
    return where("due_at <= ? ORDER BY due_at LIMIT ?", now, most);
  }

  private List<StoredGrant> where(String condition, Object... arguments) {
    return ledger.query(
        "SELECT terms FROM share WHERE " + condition,
        row -> StoredGrant.FORMAT.decode(row.getBytes(1)),
        arguments);
  }
}
