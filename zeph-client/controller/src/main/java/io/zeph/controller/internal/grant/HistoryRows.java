package io.zeph.controller.internal.grant;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.party.internal.ledger.Ledger;
import java.util.List;
import java.util.Set;

/** All that a ledger knows of who may read an owner's history, and of how it ages. */
public record HistoryRows(List<StoredGrant> grants, List<Pass> passes, List<Rule> rules) {
  public record Pass(String stream, String reader, long untilMillis, long expiresAt) {}

  public record Rule(String stream, long rollUpAfter, long resolution, long deleteAfter) {}

  public static HistoryRows of(Ledger ledger, HostedOwner owner) {
    String ofOwner = " WHERE stream IN (SELECT name FROM stream WHERE owner = ?)";
    return new HistoryRows(
        new GrantStore(ledger).ofOwner(owner.name()),
        ledger.query(
            "SELECT * FROM pass" + ofOwner,
            row -> new Pass(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
            owner.name()),
        ledger.query(
            "SELECT * FROM retention" + ofOwner,
            row -> new Rule(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4)),
            owner.name()));
  }

  /** Whether every row is of this owner and one of these streams. */
  public boolean areAllOf(String owner, Set<String> streams) {
    return grants.stream()
            .allMatch(grant -> grant.owner().equals(owner) && streams.contains(grant.stream()))
        && passes.stream().map(Pass::stream).allMatch(streams::contains)
        && rules.stream().map(Rule::stream).allMatch(streams::contains);
  }

  /** Writes them into another ledger. The transformer has the retention rules already. */
  public void store(Ledger ledger, HostedOwner owner, GrantManager manager) {
    for (Pass pass : passes) {
      ledger.update(
          "INSERT INTO pass VALUES (?, ?, ?, ?)",
          pass.stream(),
          pass.reader(),
          pass.untilMillis(),
          pass.expiresAt());
    }
    for (Rule rule : rules) {
      ledger.update(
          "INSERT INTO retention VALUES (?, ?, ?, ?)",
          rule.stream(),
          rule.rollUpAfter(),
          rule.resolution(),
          rule.deleteAfter());
    }
    manager.inherit(owner, grants);
  }
}
