package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.zeph.controller.PolicyText;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.explain.Explainer;
import io.zeph.server.internal.explain.RowSource;
import io.zeph.server.internal.message.Command;
import io.zeph.tests.world.Device;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds what EXPLAIN predicts against what a launch then does. */
class ExplainTest extends Fleet {
  private static final String FROM_NOON = "START_TIME = '2025-03-01 12:00'";
  private static final String HELD = "trustees: [t]\n" + policy("held");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE STREAM Q AS SELECT SUM(steps)" + MINUTES,
        "CREATE STREAM r AS SELECT AVG(level)" + MINUTES,
        "CREATE STREAM r AS SELECT SUM(steps)" + MINUTES + " GROUP BY STREAM_ID",
        "CREATE STREAM r AS SELECT SUM(steps)" + MINUTES + " WHERE STREAM_ID <> 's1'"
      })
  void refusal_isTheLaunchsOwn(String sql) {
    enrol(3, AT_LEAST_3);
    launch(TOTALS);

    Explained explained = Explained.of(world, sql);
    CatalogEntry.Outcome outcome = world.launch(sql);

    assertThat(outcome.verdict()).isNotEqualTo(CatalogEntry.Verdict.DONE);
    assertThat(explained.get("outcome")).isEqualTo("refused");
    assertThat(explained.get("refusal")).isEqualTo(outcome.message());
  }

  @Test
  void heldAttribute_namesTheQueryAndAWayOutThatWorks() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    enrol(2, PRIVATE);
    launch(query("`order by`", "END_TIME = '2025-03-01 12:01'"));

    assertThat(world.launch(TOTALS).message())
        .startsWith("the running query order by holds level for 3 streams")
        .contains("START_TIME = '2025-03-01T12:01:00Z'", "TERMINATE `order by`")
        .doesNotContain("owner");

    String later = query("q", "START_TIME = '2025-03-01T12:01:00Z'");
    assertThat(Explained.of(world, later).get("outcome")).isEqualTo("released");
    launch(later);
    play(0, 2, devices);
    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void holderLeavesTooFew_isNamedByExplainLaunchAndDescribe() {
    enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 2, AT_LEAST_3, Map.of("region", "south"));
    launch(query("North", "") + " WHERE region = 'north'");

    Explained explained = Explained.of(world, TOTALS);
    String launched = world.launch(TOTALS).message();
    play(0, 1, world.devices());

    assertThat(explained.get("in the way"))
        .startsWith("the running query North holds level for 3 streams")
        .endsWith("TERMINATE North");
    assertThat(launched).contains(explained.get("in the way"));
    assertThat(describe("q").get("in the way")).contains("North holds level");
    assertThat(explained.get("outcome")).isEqualTo("withheld");
    assertThat(outcomes()).containsExactly("population_below_minimum");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void timeOfATerminatedQuery_isSpentUpToItsLastWholeWindow(boolean trustees) {
    world.addTrustee("t");
    List<Device> devices = enrol(3, trustees ? HELD : AT_LEAST_3);
    launch(query("first", ""));
    play(0, 3, devices);
    world.submit(id -> new Command.Terminate(id, "first"));
    String coarse = query("q", FROM_NOON).replace("1 MINUTE", "2 MINUTES");

    Explained explained = Explained.of(world, coarse);
    launch(coarse);
    play(3, 6, devices);

    assertThat(explained.get("outcome")).isEqualTo("partly_withheld");
    assertThat(explained.get("withheld")).isEqualTo(windows(0, 4, "interval_spent"));
    assertThat(explained.get("time spent")).contains("3 streams", "first has released level");
    assertThat(explained.get("not known")).contains("first");
    assertThat(outcomes()).containsExactly("interval_spent", "interval_spent", "14/3");
  }

  @Test
  void spentTime_withholdsOnlyGroupsThatFallBelowTheirFloor() {
    enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    String minute = FROM_NOON + ", END_TIME = '2025-03-01 12:01'";
    launch(query("first", minute) + " WHERE region = 'north'");
    play(0, 1, world.devices());

    assertThat(Explained.of(world, query("q", minute) + " GROUP BY region").get("withheld"))
        .isEqualTo("every window for region = north (interval_spent)");
    assertThat(Explained.of(world, query("q", minute)).get("outcome")).isEqualTo("released");
    launch(query("q", minute));
    assertThat(outcomes()).containsExactly("56/3");
    assertThat(Explained.of(world, query("r", minute)).get("outcome")).isEqualTo("withheld");
    launch(query("r", minute));
    assertThat(outcomes("r")).containsExactly("interval_spent");
  }

  @Test
  void windowsThatWereWithheld_areNotSpent() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    String range = FROM_NOON + ", END_TIME = '2025-03-01 12:02'";
    launch(query("first", range));
    play(0, 1, devices);
    play(1, 2, List.of());
    world.submit(id -> new Command.Terminate(id, "first"));
    play(1, 2, devices);

    Explained explained = Explained.of(world, query("q", range));
    launch(query("q", range));

    assertThat(outcomes("first")).containsExactly("7/3", "records_missing");
    assertThat(explained.get("withheld")).isEqualTo(windows(0, 1, "interval_spent"));
    assertThat(outcomes()).containsExactly("interval_spent", "7/3");
  }

  @Test
  void budgetThatARunningQueryTakesWhole_withholdsEveryWindow() {
    List<Device> devices = enrol(3, NOISY);
    launch(query("greedy", "EPSILON = 2"));

    Explained explained = Explained.of(world, query("q", "EPSILON = 0.01"));
    launch(query("q", "EPSILON = 0.01"));
    play(0, 2, devices);

    assertThat(explained.get("outcome")).isEqualTo("withheld");
    assertThat(released("q")).containsExactly(false, false);
  }

  @Test
  void timeThatWasReleasedUnderAnotherPolicy_mayBeSpent() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(query("first", "END_TIME = '2025-03-01 12:01'"));
    play(0, 1, devices);
    devices.forEach(each -> each.setPolicy("backfill: true\n" + NOISY));
    String sql = query("q", FROM_NOON + ", EPSILON = 0.01");

    Explained explained = Explained.of(world, sql);
    launch(sql);

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(explained.get("may be withheld")).isEqualTo(windows(0, 1, "interval_spent"));
    assertThat(outcomes()).containsExactly("interval_spent");
  }

  @Test
  void windowThatWasWithheldWithTrustees_mayBeSpent() {
    world.addTrustee("t");
    List<Device> devices = enrol(3, HELD);
    String range = FROM_NOON + ", END_TIME = '2025-03-01 12:01'";
    launch(query("first", range));
    play(0, 1, devices.subList(0, 2));
    world.submit(id -> new Command.Terminate(id, "first"));
    play(0, 1, devices.subList(2, 3));

    Explained explained = Explained.of(world, query("q", range));
    launch(query("q", range));

    assertThat(outcomes("first")).containsExactly("records_missing");
    assertThat(explained.get("may be withheld")).isEqualTo("every window (interval_spent)");
    assertThat(outcomes()).containsExactly("interval_spent");
  }

  @Test
  void timeWhoseRowsCannotBeRead_mayBeSpent() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    String range = FROM_NOON + ", END_TIME = '2025-03-01 12:01'";
    launch(query("first", range));
    play(0, 1, List.of());
    world.submit(id -> new Command.Terminate(id, "first"));
    play(0, 1, devices);

    Explained explained = Explained.withoutRows(world, query("q", range));
    launch(query("q", range));

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(explained.get("may be withheld")).isEqualTo("every window (interval_spent)");
    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void budgetWhoseRowsCannotBeRead_mayBeSpent() {
    List<Device> devices = enrol(3, NOISY);
    launch(query("first", "EPSILON = 2, END_TIME = '2025-03-01 12:01'"));
    play(0, 1, List.of());
    String sql = query("q", "EPSILON = 2, END_TIME = '2025-03-01 12:02'");

    Explained explained = Explained.withoutRows(world, sql);
    launch(sql);
    play(1, 2, devices);

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(explained.get("may be withheld")).isEqualTo("every window (budget_exhausted)");
    assertThat(explained.get("budget")).contains("at least 0 of 1", "first has spent up to 2");
    assertThat(released("q")).containsExactly(true);
  }

  @Test
  void windowThatOnlySomeGroupsReleased_mayBeSpent() {
    List<Device> north = enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    List<Device> south = enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    String range = FROM_NOON + ", END_TIME = '2025-03-01 12:01'";
    launch(query("first", range) + " GROUP BY region");
    play(0, 1, north);
    world.submit(id -> new Command.Terminate(id, "first"));
    play(0, 1, south);
    String sql = query("q", range) + " WHERE region = 'south'" + OWN_RUN;

    Explained explained = Explained.of(world, sql);
    launch(sql);

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(released("q")).containsExactly(true);
  }

  @Test
  void tooManyEarlierQueries_areNotPlannedAgain() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(query("first", "END_TIME = '2025-03-01 12:01'"));
    play(0, 1, devices);
    Catalog catalog = world.catalog().snapshot();
    CatalogEntry.Query first = catalog.query("first").orElseThrow();
    for (int i = 0; i < 20_000; i++) {
      catalog.apply(
          new CatalogEntry.Query(
              "copy" + i,
              i,
              first.source(),
              first.fromMillis(),
              first.untilMillis(),
              CatalogEntry.State.FINISHED));
    }
    RowSource unread = (launch, since) -> fail("no rows are worth reading");

    Explained explained =
        new Explained(
            new Explainer(world.service(), catalog, unread, world.now())
                .explain(world.bind(query("q", FROM_NOON))));

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(explained.get("not known")).contains("too many streams and earlier queries");
    assertThat(explained.get("streams qualifying")).isEqualTo("3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void streamsThatJoinLater_leaveTheLaterWindowsOpen(boolean held) {
    String policy = (held ? "" : "validFrom: 2025-03-01T12:01:00Z\n") + AT_LEAST_3;
    enrol(host, 3, policy, Map.of("region", "north"));
    enrol(host, 2, AT_LEAST_3, Map.of("region", "south"));
    if (held) {
      launch(query("North", "END_TIME = '2025-03-01 12:01'") + " WHERE region = 'north'");
    }

    Explained explained = Explained.of(world, TOTALS);
    launch(TOTALS);
    play(0, 3, world.devices());

    assertThat(released("q")).startsWith(false).endsWith(true);
    assertThat(explained.get("outcome")).isEqualTo("partly_withheld");
    assertThat(explained.get("withheld")).isEqualTo(windows(0, 1, "population_below_minimum"));
    assertThat(explained.get("may be withheld"))
        .startsWith("the windows from 2025-03-01T12:01:00Z on");
  }

  @Test
  void publicTime_isNeverSpent() {
    List<Device> devices = enrol(3, PUBLIC);
    launch(query("first", "END_TIME = '2025-03-01 12:01'"));
    play(0, 1, devices);

    assertThat(Explained.of(world, query("q", FROM_NOON)).get("outcome")).isEqualTo("released");
    launch(query("q", FROM_NOON));
    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void budget_lastsAsLongAsPredicted() {
    List<Device> devices = enrol(3, NOISY);
    String sql = query("q", "EPSILON = 0.9");

    Explained explained = Explained.of(world, sql);
    launch(sql);
    play(0, 3, devices);

    assertThat(explained.get("outcome")).isEqualTo("partly_withheld");
    assertThat(explained.all("budget").get(0))
        .isEqualTo(
            "level has an epsilon of 2 per 1h for 3 streams. In the period from"
                + " 2025-03-01T12:00:00Z it pays for 2 of 60 windows, until 2025-03-01T12:02:00Z");
    assertThat(explained.get("budget")).endsWith("EPSILON = 0.033333 would pay for every window");
    assertThat(explained.all("withheld"))
        .containsExactly(windows(2, 60, "budget_exhausted"), windows(62, 120, "budget_exhausted"));
    assertThat(released("q")).containsExactly(true, true, false);
  }

  @Test
  void suggestedEpsilon_paysForTheWholePeriod() {
    List<Device> devices = enrol(3, NOISY);
    String sql = query("q", "EPSILON = 0.033333");

    assertThat(Explained.of(world, sql).get("outcome")).isEqualTo("released");
    assertThat(Explained.of(world, sql.replace("0.033333", "0.033334")).get("withheld"))
        .startsWith(windows(59, 60, "budget_exhausted"));
    launch(sql);
    play(0, 60, devices);

    assertThat(released("q")).hasSize(60).containsOnly(true);
  }

  @Test
  void budget_countsEndedAndRunningQueries() {
    List<Device> devices = enrol(3, NOISY);
    launch(query("ended", "EPSILON = 0.3, END_TIME = '2025-03-01 12:02'"));
    play(0, 2, devices);
    launch(query("running", "EPSILON = 0.5"));
    String sql = query("q", "EPSILON = 0.1");

    Explained explained = Explained.of(world, sql);
    launch(sql);
    play(2, 8, devices);

    assertThat(explained.all("budget").get(0))
        .contains(
            "pays for 4 of 58 windows, until 2025-03-01T12:06:00Z",
            "ended has spent 0.6",
            "the running query running takes 1 and runs out too");
    assertThat(released("q")).containsExactly(true, true, true, true, false, false);
    assertThat(released("running")).startsWith(true, true, false);
  }

  @Test
  void budgetForLife_endsForGood() {
    world.addTrustee("t");
    enrol(5, "trustees: [t]\n" + policy("plenty"));
    String sql = query("q", "EPSILON = 400");

    Explained explained = Explained.of(world, sql);
    launch(sql);
    play(0, 3, world.devices());

    assertThat(explained.get("budget")).endsWith("2 windows, until 2025-03-01T12:02:00Z");
    assertThat(released("q")).containsExactly(true, true, false);
    world.submit(id -> new Command.Terminate(id, "q"));
    assertThat(Explained.of(world, sql).get("withheld"))
        .isEqualTo("every window (budget_exhausted)");
    launch(sql.replace(" q ", " r "));
    play(3, 4, world.devices());
    assertThat(outcomes("r")).containsExactly("budget_exhausted");
  }

  @Test
  void endOfThePolicies_isForeseen() {
    List<Device> devices = enrol(3, "validTo: 2025-03-01T12:01:30Z\n" + AT_LEAST_3);

    Explained explained = Explained.of(world, TOTALS);
    launch(TOTALS);
    play(0, 2, devices);

    assertThat(explained.get("withheld"))
        .isEqualTo("the windows from 2025-03-01T12:01:00Z on (population_below_minimum)");
    assertThat(explained.get("no consent")).contains("3 streams", "outside_validity");
    assertThat(outcomes()).containsExactly("7/3", "population_below_minimum");
  }

  @Test
  void timeBeforeAPolicyWithoutBackfill_isUncertain() {
    List<Device> devices = enrol(3, PRIVATE);
    play(0, 1, devices);
    host.host()
        .apply(
            world.now(),
            registry ->
                devices.forEach(
                    each -> registry.setPolicy(each.id(), PolicyText.of("policy", AT_LEAST_3))));

    Explained explained = Explained.of(world, query("q", FROM_NOON));
    launch(query("q", FROM_NOON));
    play(1, 3, devices);

    assertThat(explained.get("outcome")).isEqualTo("uncertain");
    assertThat(explained.get("may be withheld"))
        .isEqualTo(windows(0, 2, "population_below_minimum"));
    assertThat(released("q")).containsExactly(false, false, true);
  }

  @Test
  void describe_keepsTheFirstWindow() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    play(0, 3, devices);

    assertThat(describe("q").get("first window")).isEqualTo("2025-03-01T12:00:00Z");
  }

  private static String query(String name, String properties) {
    return TOTALS.replace(
        " q ", " " + name + (properties.isEmpty() ? " " : " WITH (" + properties + ") "));
  }

  private static String windows(int from, int until, String reason) {
    return "the windows from %s to %s (%s)"
        .formatted(START.plusSeconds(60L * from), START.plusSeconds(60L * until), reason);
  }

  private void play(int from, int until, List<Device> devices) {
    IntStream.range(from, until).forEach(minute -> report(minute, devices));
    settle(until - 1);
  }

  private List<Boolean> released(String query) {
    return outcomes(query).stream().map(outcome -> outcome.contains("/")).toList();
  }

  private Explained describe(String name) {
    return new Explained(
        Explained.explainer(world).describe(world.catalog().query(name).orElseThrow()));
  }
}
