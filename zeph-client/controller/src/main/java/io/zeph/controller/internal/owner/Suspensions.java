package io.zeph.controller.internal.owner;

import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The streams whose consent a restore may have lost. Such a stream announces, releases and grants
 * nothing until its policy and device are confirmed.
 */
public final class Suspensions {
  private final Ledger ledger;
  private final Set<String> streams;

  Suspensions(Ledger ledger) {
    this.ledger = ledger;
    this.streams =
        new HashSet<>(ledger.query("SELECT stream FROM suspended", row -> row.getString(1)));
  }

  /** Applies the rules for a ledger that has lost commits, before its owners are read. */
  public static void suspendAll(PartyContext context, String cause) {
    Ledger ledger = context.ledger();
    ledger.update("UPDATE owner SET restored_at = max(ifnull(restored_at, 0), ?)", context.now());
    ledger.update("INSERT OR IGNORE INTO suspended SELECT name FROM stream");
    ledger.putSetting(Recovery.SUSPENSION, cause);
  }

  public Optional<PartyRuntime.Suspension> describe() {
    return streams.isEmpty()
        ? Optional.empty()
        : ledger
            .setting(Recovery.SUSPENSION)
            .map(cause -> new PartyRuntime.Suspension(streams.size(), cause));
  }

  void suspend(String stream, String cause) {
    streams.add(stream);
    ledger.update("INSERT OR IGNORE INTO suspended VALUES (?)", stream);
    ledger.putSetting(Recovery.SUSPENSION, cause);
  }

  boolean holds(String stream) {
    return streams.contains(stream);
  }

  /** False if the stream was not suspended. */
  boolean lift(String stream) {
    boolean held = streams.remove(stream);
    if (held) {
      ledger.update("DELETE FROM suspended WHERE stream = ?", stream);
    }
    return held;
  }
}
