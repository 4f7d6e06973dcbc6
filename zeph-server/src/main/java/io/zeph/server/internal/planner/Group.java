package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.schema.Protocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The streams that share a row.
 *
 * @param identity tells this group from the query's others, in every generation
 * @param roster empty if no set of streams can meet its own minimums
 * @param countedOwners the distinct owners on the roster who help to hide others
 * @param trustees none under the pairwise protocol, and the light server under two-server
 */
public record Group(
    Map<String, String> identity,
    Map<String, String> labels,
    Condition filter,
    List<Candidate> roster,
    int countedOwners,
    int floor,
    int colluders,
    List<Distortion> distortions,
    Withheld emptyReason,
    ProtocolChoice choice,
    List<Identity> trustees) {
  public Protocol protocol() {
    return choice.protocol();
  }

  /** Empty if the query's rows for this group are never suppressed. */
  public Optional<CellWords> cells(BoundQuery query) {
    int clients = roster.stream().mapToInt(each -> each.demands().clients()).max().orElse(0);
    return query.projection().cells().words(clients);
  }

  Group emptyFor(Withheld reason) {
    return new Group(
        identity,
        labels,
        filter,
        roster,
        countedOwners,
        floor,
        colluders,
        distortions,
        reason,
        choice,
        trustees);
  }
}
