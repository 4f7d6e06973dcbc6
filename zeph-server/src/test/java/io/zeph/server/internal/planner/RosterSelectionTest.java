package io.zeph.server.internal.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RosterSelectionTest {
  @Test
  void pick_moreStreamsThanARosterHolds_leavesTheRestOut() {
    CatalogStream.Owner owner = new CatalogStream.Owner("owner", null, null, 0, 0);
    Candidate candidate =
        new Candidate(
            new CatalogStream(
                "stream", owner, null, 0, "Sensor", 1, Map.of(), List.of(), null, 0, List.of()),
            new Demands(false, false, 0, 0, 0, Set.of(), Map.of(), List.of(), Set.of()),
            null,
            null);
    List<Refusal> leftOut = new ArrayList<>();

    List<Candidate> roster =
        new RosterSelection(hourlySum(), leftOut::add)
            .pick(Collections.nCopies(Plan.MAX_ROSTER + 2, candidate), false);

    assertThat(roster.size()).isEqualTo(1_000_000);
    assertThat(leftOut).containsExactly(Refusal.ABOVE_UPPER_BOUND, Refusal.ABOVE_UPPER_BOUND);
  }

  private static BoundQuery hourlySum() {
    String schema =
        """
        name: Sensor
        tick: 30m
        streamAttributes: [{name: pulse, type: integer, min: 0, max: 200}]
        streamPolicyOptions: [{name: open, option: public}]
        """;
    return Binder.bind(
        Sql.parseQuery("q.sql", "SELECT SUM(pulse) FROM Sensor WINDOW TUMBLING (SIZE 1 HOUR)"),
        List.of(SchemaParser.parse("schema.yaml", schema)));
  }
}
