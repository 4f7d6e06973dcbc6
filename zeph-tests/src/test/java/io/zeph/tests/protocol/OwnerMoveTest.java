package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.PolicyText;
import io.zeph.controller.ReleaseInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.tests.oracle.Oracle;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.OwnerMove;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What queries get while and after an owner changes its controller. */
class OwnerMoveTest extends Fleet {
  private static final String NOISY_STEPS =
      "CREATE STREAM q WITH (EPSILON = 1) AS SELECT SUM(steps) AS total" + MINUTES;

  private final ControllerNode next = world.addController();

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void liveQuery_goesOn_withoutTheStreamUntilItsBorder(boolean trustees, boolean delegates) {
    if (trustees) {
      IntStream.range(0, 3).forEach(i -> world.addTrustee("t" + i));
    }
    String policy = trustees ? TrusteeFleet.HELD : AT_LEAST_3;
    List<Device> devices = new ArrayList<>(enrol(4, policy));
    if (delegates) {
      devices.addAll(enrol(next, 1, policy, Map.of()));
    }
    launch(TOTALS);
    Bytes oldCertificate = world.revocationOf("s3");
    List<Oracle.Sample> samples = new ArrayList<>();

    play(0, devices, samples);
    Device moved = move("s3", 3);
    play(1, devices, samples);
    play(2, devices, samples);
    devices.set(3, moved);
    play(3, devices, samples);
    world.revoke(oldCertificate);
    world.restartAll();
    play(4, devices, samples);
    play(5, devices, samples);

    samples.removeIf(
        each ->
            each.owner().equals("s3")
                && each.time().toEpochMilli() >= minute(1)
                && each.time().toEpochMilli() < minute(3));
    assertThat(outcomes())
        .containsExactlyElementsOf(
            Oracle.byWindow(samples, Duration.ofMinutes(1)).values().stream()
                .map(each -> each.sum() + "/" + each.owners())
                .toList());
    assertThat(world.catalog().stream("s3").orElseThrow().delegation() != null)
        .isEqualTo(delegates);
  }

  @Test
  void oldHost_releasesNothingAfterTheExport_andErasesNothing() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices);

    new OwnerMove(world, "s3", next).exportFrom(host);
    world.restartAll();
    report(1, devices);
    settle(1);

    assertThat(outcomes()).containsExactly("15/4", "7/3");
    assertThat(world.catalog().stream("s3")).isPresent();
  }

  @Test
  void timeBeforeTheBorder_isNeverReleased_thoughNobodyHasSpentIt() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    report(0, devices);
    move("s3", 2);

    launch(firstMinute("q"));
    settle(1);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED))
        .containsOnlyKeys("before_move");
  }

  @Test
  void timeThatHidOthers_staysHidden_evenBehindTheBorder() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices);
    // The new host's clock is behind, so its border lies in time that the old one has released.
    OwnerMove move = new OwnerMove(world, "s3", next);
    String file = move.exportFrom(host);
    world.jumpTo(minute(0) - 1);
    Device moved = move.importAt(file, minute(0));
    next.host()
        .apply(
            world.now(),
            registry -> registry.setPolicy("s3", PolicyText.of("policy", PUBLIC).withBackfill()));
    report(0, List.of(moved));

    launch(firstMinute("alone").replace("SELECT", "SELECT STREAM_ID,") + " GROUP BY STREAM_ID");
    settle(1);

    assertThat(outcomes("q")).startsWith("15/4");
    assertThat(world.rows("alone")).isNotEmpty().noneMatch(row -> row.hasNonNull("total"));
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED)).containsKey("interval_spent");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void budget_goesOnFromWhatWasSpent(boolean ownParties) {
    if (ownParties) {
      useOwnParties();
    }
    List<Device> devices = new ArrayList<>(enrol(3, NOISY));
    launch(NOISY_STEPS);
    report(0, devices);
    settle(0);
    List<ReleaseInfo> released = releases(host);
    devices.set(2, move("s2", 2));
    assertThat(releases(next)).hasSize(1).isEqualTo(released);
    // These have spent nothing, so only the moved owner can run out.
    List<Device> others = enrol(2, NOISY);
    List<Device> present = List.of(devices.get(2), others.get(0), others.get(1));
    others.forEach(device -> device.startNewChain(minute(2)));

    report(2, present);
    settle(2);
    world.restartAll();
    report(3, present);
    settle(3);

    assertThat(outcomesOf(2)).singleElement().asString().endsWith("/3");
    assertThat(outcomesOf(3)).containsExactly("budget_exhausted");
    assertThat(
            next.host()
                .<List<BudgetInfo>>inspect(world.now(), views -> views.budgets("s2", world.now())))
        .filteredOn(budget -> budget.attribute().equals("steps"))
        .singleElement()
        .satisfies(budget -> assertThat(budget.spent()).isEqualByComparingTo("2"));
  }

  @Test
  void policyFromTheNewHost_reachesTheTransformer_thoughItsClockIsBehind() {
    world.jumpTo(minute(5));
    enrol(1, AT_LEAST_3);
    OwnerMove move = new OwnerMove(world, "s0", next);
    String file = move.exportFrom(host);
    world.jumpTo(minute(4));

    move.importAt(file, minute(6)).setPolicy(PRIVATE);
    world.runUntil(minute(6));

    assertThat(world.catalog().stream("s0").orElseThrow().policy().choices()).isEmpty();
  }

  private Device move(String owner, int border) {
    OwnerMove move = new OwnerMove(world, owner, next);
    return move.importAt(move.exportFrom(host), minute(border));
  }

  private List<ReleaseInfo> releases(ControllerNode node) {
    return node.host().inspect(world.now(), views -> views.releases("s2"));
  }

  private static String firstMinute(String query) {
    return "CREATE STREAM %s WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:01') AS SELECT SUM(level) AS total"
            .formatted(query)
        + MINUTES;
  }

  private void play(int minute, List<Device> devices, List<Oracle.Sample> samples) {
    world.runUntil(minute(minute + 1));
    for (Device device : devices) {
      int level = world.random().nextInt(1000);
      device.read(minute(minute) + 25_000, Map.of("level", level));
      device.advance(minute(minute + 1)).upload();
      samples.add(
          new Oracle.Sample(
              device.id(), Instant.ofEpochMilli(minute(minute)), BigDecimal.valueOf(level)));
    }
    settle(minute);
  }
}
