package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.explain.Explanation;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.tests.world.Device;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanningTest extends Fleet {
  private static final String STEPS = "CREATE STREAM other AS SELECT SUM(steps) AS total" + MINUTES;

  @Test
  void mixedMinimums_largestSetThatMeetsThemAll() {
    enrol(4, AT_LEAST_3);
    enrol(2, AT_LEAST_10);
    enrol(1, PRIVATE);
    Planning planning = plan(TOTALS);
    launch(TOTALS);
    report(0, world.devices());

    assertThat(outcomes()).containsExactly("15/4");
    assertThat(planning.leftOut())
        .isEqualTo(Map.of(Refusal.ATTRIBUTE_PRIVATE, 1, Refusal.FLOOR_TOO_LOW, 2));
  }

  @Test
  void explain_namesCountsReasonsFloorAndNoise() {
    enrol(5, NOISY);
    enrol(2, PRIVATE);
    String sql = "SELECT SUM(steps) AS total" + MINUTES + " WITH (EPSILON = 1)";
    BoundQuery query = world.bind(sql);

    assertThat(Explanation.of(query, Period.of(query, world.now()), plan(sql)))
        .contains(
            List.of("streams matching", "7"),
            List.of("streams qualifying", "5"),
            List.of(
                "left out",
                "2 streams: an attribute that the query reads is private (attribute_private)"),
            List.of("floor", "3 of 5 counted owners, assuming that 1 collude"))
        .anyMatch(
            line -> line.get(0).equals("noise") && line.get(1).startsWith("total: within +/-"));
  }

  @Test
  void noOwnerAllowsTheQuery_refusedWithTheReason() {
    enrol(3, AT_LEAST_3);
    CatalogEntry.Outcome outcome = world.launch(TOTALS + " GROUP BY STREAM_ID");

    assertThat(outcome.verdict()).isEqualTo(CatalogEntry.Verdict.REFUSED);
    assertThat(outcome.message()).contains("3 streams", "needs_population");
    assertThat(world.catalog().queries()).isEmpty();
  }

  @Test
  void squaresCouldOverflow_refusedAtPlanning() {
    enrol(3, AT_LEAST_3);
    CatalogEntry.Outcome outcome =
        world.launch(
            "CREATE STREAM q AS SELECT VAR_POP(level) FROM Sensor WINDOW TUMBLING (SIZE 100 DAYS)");

    assertThat(outcome.verdict()).isEqualTo(CatalogEntry.Verdict.INVALID);
    assertThat(outcome.message()).contains("level", "2^63");
  }

  @Test
  void groupBy_eachGroupHasItsOwnFloor() {
    enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 2, AT_LEAST_3, Map.of("region", "south"));
    enrol(host, 3, AT_LEAST_3, Map.of());
    enrol(host, 3, AT_LEAST_3, Map.of("region", "west"));
    launch(TOTALS + " WHERE region IS NULL OR region <> 'west' GROUP BY region");
    report(0, world.devices());

    assertThat(world.rows("q"))
        .map(row -> row.get("region").asText() + " " + outcome(row))
        .containsExactlyInAnyOrder("north 7/3", "south population_below_minimum", "null 224/3");
  }

  @Test
  void between_capsTheRosterAndRaisesTheFloor() {
    List<Device> devices = enrol(6, AT_LEAST_3);
    launch(TOTALS.replace("Sensor", "Sensor BETWEEN 4 AND 5"));
    report(0, devices);
    report(1, devices.subList(0, 3));
    settle(1);

    assertThat(outcomes()).containsExactly("31/5", "records_missing");
  }

  @Test
  void oneOwnersManyStreams_doNotFillTheFloor() {
    world.enrol(
        host,
        IntStream.range(0, 4)
            .mapToObj(
                i ->
                    Enrolment.of("one", "s" + i, "Sensor")
                        .withPolicy(PolicyText.of("policy", AT_LEAST_3).withBackfill()))
            .toList());
    launch(TOTALS);
    report(0, world.devices());

    assertThat(outcomes()).containsExactly("population_below_minimum");
  }

  @Test
  void publicStreamsFillTheFloorAroundOnePrivateOwner_withheld() {
    List<Device> hidden = enrol(3, AT_LEAST_3);
    List<Device> open = enrol(5, PUBLIC);
    launch(TOTALS);
    report(0, world.devices());
    report(1, hidden.subList(0, 1));
    report(1, open);
    settle(1);

    assertThat(outcomes()).containsExactly("255/8", "records_missing");
  }

  @Test
  void ownersJoinLeaveAndChangePolicy_queryRunsOn() {
    launch(TOTALS);
    List<Device> first = enrol(3, AT_LEAST_3);
    report(0, first);
    enrol(1, OWN);
    report(1, world.devices());
    report(2, world.devices());
    first.get(0).setPolicy(PRIVATE);
    report(3, world.devices());
    first.get(0).setPolicy(AT_LEAST_3);
    report(4, world.devices());
    report(5, world.devices());

    assertThat(outcomes())
        .containsExactly("population_below_minimum", "7/3", "15/4", "14/3", "14/3", "15/4");
  }

  @Test
  void certificateRevoked_ownerLeavesTheRoster() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    world.revoke("s0");
    for (int minute = 0; minute < 3; minute++) {
      report(minute, devices);
    }

    assertThat(outcomes().get(2)).isEqualTo("14/3");
  }

  @Test
  void tooFewCertifiedOwners_isNamedOnlyIfTheOthersWouldDo() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    world.revoke("s0");
    report(0, devices);
    report(1, devices);
    report(2, devices);
    devices.get(1).setPolicy(PRIVATE);
    report(3, devices);
    report(4, devices);

    assertThat(outcomes().get(2)).isEqualTo("certificates_invalid");
    assertThat(outcomes().get(4)).isEqualTo("population_below_minimum");
  }

  @Test
  void policyWithServiceAndValidity_countsOnlyThereAndThen() {
    enrol(3, AT_LEAST_3);
    enrol(1, "serviceID: elsewhere\n" + AT_LEAST_3);
    enrol(
        1,
        "serviceID: service\nvalidFrom: 2025-03-01T12:01:00Z\nvalidTo: 2025-03-01T12:02:00Z\n"
            + AT_LEAST_3);
    launch(TOTALS);
    for (int minute = 0; minute < 3; minute++) {
      report(minute, world.devices());
    }

    assertThat(outcomes()).containsExactly("7/3", "23/4", "7/3");
  }

  @Test
  void attributeServesOneExactQueryAtATime() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    launch(STEPS);
    CatalogEntry.Outcome rival = world.launch(TOTALS.replace("STREAM q", "STREAM rival") + OWN_RUN);
    report(0, devices);
    world.submit(id -> new Command.Terminate(id, "Q"));
    launch(TOTALS.replace("STREAM q", "STREAM rival"));
    report(1, devices);

    assertThat(rival.verdict()).isEqualTo(CatalogEntry.Verdict.REFUSED);
    assertThat(rival.message()).contains("attribute_in_use");
    assertThat(outcomes()).containsExactly("7/3", "query_terminated");
    assertThat(outcomes("other")).containsExactly("3/3", "3/3");
    assertThat(outcomes("rival")).containsExactly("7/3");
  }

  @Test
  void backfillOverReleasedTime_withheldAsSpent() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    report(0, devices);
    report(1, devices);
    settle(1);
    String range = " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:02')";
    launch(TOTALS + range);
    launch(
        TOTALS.replace("STREAM q", "STREAM coarse").replace("1 MINUTE", "2 MINUTES")
            + range
            + OWN_RUN);

    assertThat(outcomes()).containsExactly("7/3", "7/3");
    assertThat(outcomes("coarse")).containsExactly("interval_spent");
    assertThat(world.catalog().running()).isEmpty();
  }

  @Test
  void backlogStillUploading_pastWindowsWaitUntilItFallsQuiet() {
    List<Device> devices = enrol(5, AT_LEAST_3);
    for (int minute = 0; minute < 3; minute++) {
      report(minute, devices.subList(0, 3));
    }
    world.runUntil(minute(10));
    launch(TOTALS + " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:03')");
    for (int minute = 0; minute < 2; minute++) {
      world.runUntil(world.now() + GRACE - 1000);
      report(minute, devices.subList(3, 4));
    }
    assertThat(outcomes()).isEmpty();

    world.runUntil(world.now() + GRACE + 1000);
    assertThat(outcomes()).containsExactly("15/4", "15/4", "7/3");
  }

  @Test
  void terminatedQuery_leavesNoStateButTheCatalog_itsRows_andTheCiphertexts() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    enrol(1, AT_LEAST_3);
    report(0, devices);
    report(1, world.devices());
    world.submit(id -> new Command.Terminate(id, "q"));

    assertThat(world.tasks().stream().flatMap(task -> task.state().entries().keySet().stream()))
        .map(key -> (char) key[0])
        .containsOnly('d', 'e', 'F', 'K', 'l', 'q', 's');
    assertThat(host.host().size().plans()).isZero();
  }

  @Test
  void schemaEvolves_oldAndNewDevicesRunSideBySide() {
    enrol(3, AT_LEAST_3);
    String next =
        SCHEMA.replace(
            "streamAttributes:\n",
            """
            streamAttributes:
              - {name: added, type: integer, min: 0, max: 9, optional: true}
            """);
    assertThat(world.submit(id -> new Command.RegisterSchema(id, next)).message())
        .contains("version 2");
    host.host().apply(world.now(), registry -> registry.registerSchema("schema", next));
    enrol(2, AT_LEAST_3);
    launch(TOTALS);
    report(0, world.devices());

    assertThat(outcomes()).containsExactly("31/5");
    assertThat(world.launch("CREATE STREAM a AS SELECT SUM(added)" + MINUTES).message())
        .contains("5 streams", "attribute_private");
    assertThat(
            world
                .submit(
                    id -> new Command.RegisterSchema(id, next.replace("tick: 10s", "tick: 20s")))
                .verdict())
        .isEqualTo(CatalogEntry.Verdict.INVALID);
  }

  private Planning plan(String sql) {
    world.settle();
    BoundQuery query = world.bind(sql);
    ServiceContext service = world.service();
    return Planner.of(service, world.catalog(), world.now(), Protocols::forPlanner)
        .plan(query, Long.MAX_VALUE, Period.of(query, world.now()));
  }
}
