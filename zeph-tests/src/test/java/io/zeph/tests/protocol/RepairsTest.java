package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RepairsTest extends LateFleet {
  private static final String OTHER =
      "CREATE STREAM other WITH (START_TIME = '%s', END_TIME = '%s') AS SELECT SUM(level) AS total"
          + MINUTES
          + OWN_RUN;

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void lateStreamsWithAFloorOfTheirOwn_reviseEveryWindow_underOnePlan(String policy) {
    List<Device> devices = enrol(6, policy);
    launch(first(5, CHANGES));
    IntStream.range(0, 5).forEach(minute -> report(minute, devices.subList(0, 3)));
    settle(4);
    world.restartAll();

    IntStream.range(0, 5).forEach(minute -> upload(minute, devices.subList(3, 6)));
    pass(2000);

    IntStream.range(0, 5)
        .forEach(minute -> assertThat(outcomesOf(minute)).containsExactly("7/3", "63/6"));
    assertThat(field("revision")).containsExactly("0", "0", "0", "0", "0", "1", "1", "1", "1", "1");
    assertThat(field("expected")).containsOnly("6");
    assertThat(repairPlans()).hasSize(1);
    assertPartiesHoldNothing();
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void lateStreamsBelowTheirFloor_spendNothing_untilEnoughHaveCome(String policy) {
    List<Device> devices = enrol(7, policy);
    launch(first(1, CHANGES));
    report(0, devices.subList(0, 3));
    settle(0);

    upload(0, devices.subList(3, 5));
    pass(20 * MINUTE);
    assertThat(repairPlans()).isEmpty();
    upload(0, devices.subList(5, 6));
    pass(LATE);

    assertThat(outcomes()).containsExactly("7/3", "63/6");
    assertPartiesHoldNothing();
  }

  @Test
  void trickleOfDevices_endsInAFewRevisions_thatHaveThemAll() {
    List<Device> devices = enrol(19, AT_LEAST_3);
    launch(first(1, CHANGES));
    report(0, devices.subList(0, 4));
    settle(0);

    for (Device device : devices.subList(4, 18)) {
      pass(MINUTE);
      upload(0, List.of(device));
    }
    pass(LATE);

    assertThat(outcomes()).hasSizeBetween(2, 4).endsWith("262143/18");
  }

  @Test
  void uploadThatRacesTheEndOfTheGracePeriod_isNotSplit() {
    List<Device> devices = enrol(7, AT_LEAST_3);
    launch(first(2, CHANGES));
    report(0, devices.subList(0, 3));
    report(1, devices.subList(0, 3));
    world.runUntil(minute(2) + GRACE - 1);

    for (Device device : devices.subList(3, 7)) {
      upload(0, List.of(device));
      upload(1, List.of(device));
      pass(device.equals(devices.get(5)) ? 500 : 0);
    }
    pass(MINUTE);

    assertThat(outcomesOf(0)).containsExactly("7/3", "127/7");
    assertThat(outcomesOf(1)).containsExactly("127/7");
  }

  @Test
  void withheldRow_countsAsARevision_andPublicStreamsAreNeverAddedTwice() {
    List<Device> hidden = enrol(3, AT_LEAST_3);
    List<Device> open = enrol(2, PUBLIC);
    launch(first(1, CHANGES));
    report(0, open.subList(0, 1));
    settle(0);

    upload(0, hidden);
    pass(5 * MINUTE);
    upload(0, open.subList(1, 2));
    pass(MINUTE);

    assertThat(outcomes()).containsExactly("records_missing", "15/4", "31/5");
    assertThat(field("revision")).containsExactly("0", "1", "2");
  }

  @Test
  void noisyRevision_chargesEachOwnerOnce_andWidensTheInterval() {
    List<Device> devices = enrol(6, NOISY);
    launch(first(1, CHANGES).replace("WITH (", "WITH (EPSILON = 1, "));
    report(0, devices.subList(0, 3));
    settle(0);

    upload(0, devices.subList(3, 6));
    pass(MINUTE);

    assertThat(field("contributors")).containsExactly("3", "6");
    assertThat(
            world.rows("q").stream()
                .map(row -> row.at("/ci95/total/1").asLong() - row.at("/ci95/total/0").asLong()))
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(sent(world.topics().replies(), Token.FORMAT)).hasSize(6);
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void streamsWithAHoleOrWithoutReadings_doNotMakeUpARepairsFloor(String policy) {
    List<Device> devices = enrol(8, policy);
    launch(first(1, CHANGES));
    report(0, devices.subList(0, 3));
    settle(0);
    fill(devices.get(6), 0);
    devices.get(6).outbox().remove(0);
    devices.get(6).upload();
    devices.get(7).advance(minute(1)).upload();

    upload(0, devices.subList(3, 5));
    pass(MINUTE);
    assertThat(repairPlans()).isEmpty();
    upload(0, devices.subList(5, 6));
    pass(MINUTE);

    assertThat(outcomes()).containsExactly("7/3", "63/6");
  }

  @Test
  void supersededPlans_leaveTheControllers_andTheirWindowsAreStillRevised() {
    List<Device> early = new ArrayList<>(enrol(3, AT_LEAST_3));
    List<Device> late = enrol(3, AT_LEAST_3);
    launch(CHANGES);
    for (int minute = 0; minute < 4; minute++) {
      early.addAll(enrol(1, AT_LEAST_3));
      report(minute, early);
    }
    settle(3);
    assertThat(host.host().size().plans()).isEqualTo(1);
    world.restartAll();

    upload(0, late);
    pass(2000);

    assertThat(outcomesOf(0)).containsExactly("7/3", "63/6");
  }

  @Test
  void retry_afterTheLatePeriod_runsEachGap_besideTheLiveQuery_withoutBackfill() {
    List<Device> devices =
        world.enrol(
            host,
            IntStream.range(0, 4)
                .mapToObj(
                    i ->
                        Enrolment.of("s" + i, "s" + i, "Sensor")
                            .withPolicy(PolicyText.of("policy", AT_LEAST_3)))
                .toList());
    launch(FINAL.replace("'1h'", "'0s'"));
    Map<Device, List<byte[]>> held = new HashMap<>();
    for (int minute = 0; minute < 5; minute++) {
      world.runUntil(minute(minute + 1));
      for (Device device : devices) {
        fill(device, minute);
        if (minute != 2) {
          held.computeIfAbsent(device, unused -> new ArrayList<>()).addAll(device.outbox());
          device.outbox().clear();
        }
        device.upload();
      }
    }
    settle(4);
    held.forEach((device, records) -> device.outbox().addAll(records));
    devices.forEach(Device::upload);
    devices
        .get(0)
        .setPolicy(
            AT_LEAST_3.replace(
                "steps: {option: aggr, clients: 3, window: 1m}", "steps: {option: open}"));
    pass(1000);
    assertThat(field("retry_until")).containsOnly("");

    retry(1, 4);
    report(5, devices);

    assertThat(IntStream.range(0, 6).mapToObj(this::outcomesOf))
        .containsExactly(
            List.of("records_missing"),
            List.of("records_missing", "15/4"),
            List.of("15/4"),
            List.of("records_missing", "15/4"),
            List.of("records_missing"),
            List.of("15/4"));
  }

  @Test
  void retry_takesOverADormantWindow_withTheOwnersWhoHaveJoinedSince() {
    List<Device> devices = new ArrayList<>(enrol(3, AT_LEAST_3));
    launch(first(1, FINAL));
    devices.addAll(enrol(1, AT_LEAST_3));
    report(0, List.of(devices.get(0), devices.get(1), devices.get(3)));
    settle(0);

    retry(0, 1);
    pass(MINUTE);
    upload(0, devices.subList(2, 3));
    pass(2 * LATE);

    assertThat(outcomes()).containsExactly("records_missing", "11/3");
    assertPartiesHoldNothing();
  }

  @Test
  void retry_ofTimeThatTheQueryNeverRan_isRefused() {
    enrol(3, AT_LEAST_3);
    launch(FINAL);
    settle(0);

    assertThat(retry(-10, 0).message()).contains("has run no window in that time");
    assertThat(retry(5, 10).verdict()).isEqualTo(CatalogEntry.Verdict.INVALID);
  }

  @Test
  void otherQuery_overUnspentTime_runsBesideTheLiveOne() {
    List<Device> devices = enrol(6, AT_LEAST_3);
    launch(FINAL);
    report(0, devices.subList(0, 3));
    settle(0);
    upload(0, devices.subList(3, 6));

    assertThat(world.launch(OTHER.formatted(time(0), time(2))).message())
        .contains("Set END_TIME = '%s'".formatted(time(1)));
    launch(OTHER.formatted(time(0), time(1)));
    report(1, devices);

    assertThat(outcomes("other")).containsExactly("56/3");
    assertThat(outcomes()).containsExactly("7/3", "63/6");
  }

  @Test
  void otherQuery_overThePastOfOneThatHasNotCaughtUp_isRefused() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    report(0, devices);
    report(1, devices);
    settle(1);
    host.crash();
    launch(FINAL.replace("WITH (", "WITH (START_TIME = '%s', ".formatted(time(0))));

    assertThat(world.launch(OTHER.formatted(time(0), time(1))).message())
        .contains("attribute_in_use");
  }

  @Test
  void query_givesUpItsPast_thoughThePolicyManagerLostTheNews() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    report(0, devices);
    settle(0);
    host.crash();
    launch(FINAL.replace("WITH (", "WITH (START_TIME = '%s', ".formatted(time(0))));
    Task manager = world.tasks().get(0);
    manager.crash();
    host.start();
    world.settle();

    manager.start(world.now());
    manager.loseInput(world.now());
    world.settle();

    assertThat(world.launch(OTHER.formatted(time(0), time(1))).verdict())
        .isEqualTo(CatalogEntry.Verdict.DONE);
  }

  private List<Bytes> repairPlans() {
    return Stream.of(world.topics().requests(), world.topics().trustees())
        .flatMap(topic -> broadcasts(topic).stream())
        .filter(Broadcast.SignedPlan.class::isInstance)
        .map(each -> ((Broadcast.SignedPlan) each).plan())
        .filter(plan -> Plan.FORMAT.decode(plan.toArray()).isRepair())
        .distinct()
        .toList();
  }
}
