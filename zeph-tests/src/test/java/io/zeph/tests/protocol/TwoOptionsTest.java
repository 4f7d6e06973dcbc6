package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.FormerQueryInfo;
import io.zeph.tests.oracle.Oracle;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.OwnerMove;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each stream's own totals beside noisy totals of the population, from one attribute. */
class TwoOptionsTest extends Fleet {
  private static final String BOTH = policy("[sharp, own]");
  private static final String ONLY_NOISY = policy("sharp");
  private static final String BACKFILL = "backfill: true\n";

  /** With so large an epsilon the noise is zero, so that totals can be compared. */
  private static final String STATISTICS =
      "CREATE STREAM q WITH (EPSILON = 10000) AS SELECT SUM(steps) AS total" + MINUTES;

  private static final String BILLS =
      "CREATE STREAM bills AS SELECT SUM(steps) AS total FROM Sensor WINDOW TUMBLING (SIZE 2"
          + " MINUTES, GRACE PERIOD 5 SECONDS) GROUP BY STREAM_ID";
  private static final String PAST =
      " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:02')";

  private final List<Oracle.Sample> samples = new ArrayList<>();
  private final Random random = new Random(1);

  TwoOptionsTest() {
    super(
        SCHEMA
            + """
              - {name: sharp, option: dp-aggregate, clients: [3], window: [1m], budget: {epsilon: 30000}}
              - name: heldSharp
                option: dp-aggregate
                clients: [3]
                window: [1m]
                protocol: trustees
                budget: {epsilon: 30000}
              - {name: slow, option: stream-aggregate, window: [4m]}
              - {name: moved, option: stream-aggregate, window: [1m], limits: {steps: {shift: 100000}}}
            """);
  }

  @ParameterizedTest
  @CsvSource({"sharp, true", "sharp, false", "heldSharp, true", "heldSharp, false"})
  void pastTime_givesBothInEitherOrder(String option, boolean billsFirst) {
    world.addTrustee("council");
    enrol(4, "trustees: [council]\n" + policy("[" + option + ", own]"));
    play(0, 2);

    for (String sql : billsFirst ? List.of(BILLS, STATISTICS) : List.of(STATISTICS, BILLS)) {
      assertThat(Explained.of(world, sql + PAST).lines().toString())
          .doesNotContain("interval_spent", "attribute_in_use");
      launch(sql + PAST);
      world.restartAll();
      world.runUntil(world.now() + SETTLED);
    }

    assertThat(outcomes()).isEqualTo(totals());
    assertThat(outcomes("bills")).containsExactlyInAnyOrderElementsOf(bills());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sharp", "heldSharp"})
  void liveQueries_runTogether_andASpentBudgetStopsOnlyTheStatistics(String option) {
    world.addTrustee("council");
    enrol(4, "trustees: [council]\n" + policy("[" + option + ", own]"));
    launch(BILLS);
    launch(STATISTICS);
    play(0, 4);

    assertThat(outcomes())
        .hasSize(4)
        .startsWith(totals().subList(0, 3).toArray(String[]::new))
        .endsWith("budget_exhausted");
    assertThat(outcomes("bills")).containsExactlyInAnyOrderElementsOf(bills());
    assertThat(Explained.explainer(world).choices(world.bind(BILLS).schema()).of("steps"))
        .map(each -> each.terms().choice().option() + " " + each.free())
        .containsExactly(option + " 4", "own 0");
  }

  @Test
  void eachQuery_meetsOnlyItsOwnOption() {
    enrol(4, policy("[sharp, slow]"));

    assertThat(world.launch(BILLS).message()).contains("window_too_fine");
    assertThat(world.launch(TOTALS.replace("1 MINUTE", "4 MINUTES")).message())
        .contains("needs_noise");
    assertThat(
            world
                .launch(STATISTICS.replace("10000", "40000").replace("1 MINUTE", "4 MINUTES"))
                .message())
        .contains("epsilon_above_budget");
    launch(STATISTICS);
    launch(BILLS.replace("2 MINUTES", "4 MINUTES"));
  }

  @Test
  void ownTotals_areReleasedOnce() {
    enrol(3, BOTH);
    launch(BILLS + PAST);
    launch(STATISTICS + PAST);
    play(0, 2);

    String finer = BILLS.replace("bills", "finer").replace("2 MINUTES", "1 MINUTE") + PAST;
    assertThat(Explained.of(world, finer).lines().toString())
        .contains("bills has released steps")
        .doesNotContain("q has released");
    launch(finer);

    assertThat(outcomes("finer")).hasSize(6).containsOnly("interval_spent");
  }

  @Test
  void timeThatHidOthers_givesNeither() {
    enrol(4, AT_LEAST_3);
    launch(TOTALS.replace(" q ", " exact ").replace("level", "steps") + PAST);
    play(0, 2);

    choose(BACKFILL + BOTH);
    launch(BILLS + PAST);
    launch(STATISTICS + PAST);

    assertThat(outcomes("exact")).isEqualTo(totals());
    assertThat(outcomes("bills")).hasSize(4).containsOnly("interval_spent");
    assertThat(outcomes()).containsExactly("interval_spent", "interval_spent");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void secondOption_opensUsedTime_onlyWithBackfill(boolean billsFirst, boolean backfill) {
    enrol(3, billsFirst ? OWN : ONLY_NOISY);
    launch((billsFirst ? BILLS : STATISTICS) + PAST);
    play(0, 2);

    choose(backfill ? BACKFILL + BOTH : BOTH);
    // Without an end, the planner leaves the answer to the controllers.
    launch((billsFirst ? STATISTICS : BILLS) + " WITH (START_TIME = '2025-03-01 12:00')");

    List<String> second = outcomes(billsFirst ? "q" : "bills");
    if (backfill) {
      assertThat(second).containsExactlyInAnyOrderElementsOf(billsFirst ? totals() : bills());
    } else {
      assertThat(second).isNotEmpty().noneMatch(each -> each.contains("/"));
    }
  }

  @Test
  void chargedTime_staysClosed_unlessAPolicyWithBothCoversIt() {
    enrol(3, ONLY_NOISY);
    launch(STATISTICS + PAST);
    play(0, 2);

    choose(BACKFILL + OWN);
    choose(BOTH);
    launch(BILLS + " WITH (START_TIME = '2025-03-01 12:00')");

    assertThat(outcomes("bills")).hasSize(3).containsOnly("interval_spent");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void joiningOrLeavingTheStatistics_keepsTheRunningBill(boolean joins) {
    String onlyBills = policy("slow");
    String both = policy("[sharp, slow]");
    enrol(3, both);
    Device changing = enrol(1, joins ? onlyBills : both).get(0);
    launch(STATISTICS);
    launch(BILLS.replace("2 MINUTES", "4 MINUTES"));
    play(0, 1);
    changing.setPolicy(joins ? both : onlyBills);
    play(1, 4);

    assertThat(outcomes().get(0)).endsWith(joins ? "/3" : "/4");
    assertThat(outcomes().get(2)).endsWith(joins ? "/4" : "/3");
    assertThat(outcomes("bills")).containsExactlyInAnyOrderElementsOf(bills(4));
  }

  @Test
  void shift_movesOnlyTheOwnTotals() {
    enrol(3, "privacyPolicy: {steps: [sharp, moved]}");
    launch(BILLS);
    launch(STATISTICS);
    play(0, 2);

    assertThat(outcomes()).isEqualTo(totals());
    assertThat(outcomes("bills"))
        .hasSize(3)
        .allMatch(each -> each.endsWith("/1"))
        .doesNotContainAnyElementsOf(bills());
  }

  @ParameterizedTest
  @CsvSource({"2, 4", "3, 7"})
  void ownerWithoutABudget_needsItsMinimumAmongStreamsThatGiveNoOwnTotals(
      int exact, int contributors) {
    enrol(4, BOTH);
    enrol(exact, AT_LEAST_3);
    launch(STATISTICS.replace("10000", "1"));
    play(0, 1);

    assertThat(outcomes()).singleElement().asString().endsWith("/" + contributors);
  }

  @Test
  void ownerWhoMoves_takesBothOptionsAndTheSpentBudgetAlong() {
    List<Device> devices = new ArrayList<>(enrol(4, BOTH));
    launch(STATISTICS);
    launch(BILLS);
    play(0, 1);
    OwnerMove move = new OwnerMove(world, "s3", world.addController());
    devices.set(3, move.importAt(move.exportFrom(host), minute(2)));
    play(1, 2, devices.subList(0, 3));
    samples.clear();
    play(2, 5, devices);

    assertThat(outcomes())
        .filteredOn(each -> each.contains("/"))
        .hasSize(3)
        .allMatch(each -> each.endsWith("/4"));
    assertThat(outcomes("bills")).containsAll(bills().subList(0, 4));
    assertThat(
            devices
                .get(3)
                .controller()
                .host()
                .<List<BudgetInfo>>inspect(world.now(), views -> views.budgets("s3", world.now())))
        .filteredOn(each -> each.attribute().equals("steps"))
        .singleElement()
        .satisfies(each -> assertThat(each.spent()).isEqualByComparingTo("30000"));
  }

  @Test
  void formerBill_isNotSaidToBeHeldByTheStatistics() {
    enrol(3, BOTH);
    launch(STATISTICS);
    launch(BILLS + PAST);
    play(0, 3);

    assertThat(
            host.host()
                .<List<FormerQueryInfo>>inspect(world.now(), views -> views.formerQueries("s0")))
        .map(FormerQueryInfo::query, FormerQueryInfo::obstacle)
        .containsExactly(tuple("bills", null));
  }

  private void choose(String policy) {
    world.devices().forEach(device -> device.setPolicy(policy));
  }

  private void play(int from, int until) {
    play(from, until, world.devices());
  }

  private void play(int from, int until, List<Device> devices) {
    for (int minute = from; minute < until; minute++) {
      world.runUntil(minute(minute + 1));
      for (Device device : devices) {
        int steps = random.nextInt(11);
        long time = minute(minute) + 25_000;
        samples.add(
            new Oracle.Sample(device.id(), Instant.ofEpochMilli(time), BigDecimal.valueOf(steps)));
        device.read(time, Map.of("steps", steps));
        device.advance(minute(minute + 1)).upload();
      }
      settle(minute);
    }
  }

  private List<String> totals() {
    return Oracle.byWindow(samples, Duration.ofMinutes(1)).values().stream()
        .map(each -> each.sum() + "/" + each.owners())
        .toList();
  }

  private List<String> bills() {
    return bills(2);
  }

  private List<String> bills(int minutes) {
    return Oracle.byWindow(samples, Duration.ofMinutes(minutes)).values().stream()
        .flatMap(
            window ->
                samples.stream()
                    .map(Oracle.Sample::owner)
                    .distinct()
                    .map(owner -> window.where(each -> each.owner().equals(owner)).sum() + "/1"))
        .toList();
  }
}
