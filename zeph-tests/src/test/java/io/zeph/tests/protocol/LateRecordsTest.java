package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LateRecordsTest extends LateFleet {
  private static final String BILLS =
      withLatePeriod(
          "CREATE STREAM q AS SELECT SUM(level) AS total" + MINUTES + " GROUP BY STREAM_ID");

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void withheldWindows_recoverByThemselves_withEveryStreamOfTheUpload(String policy) {
    List<Device> devices = enrol(5, policy);
    launch(first(3, FINAL));
    IntStream.range(0, 3).forEach(minute -> report(minute, devices.subList(0, 2)));
    settle(2);
    assertThat(outcomes()).hasSize(3).containsOnly("records_missing");
    assertThat(dormantWindows()).isEqualTo(3);
    world.restartAll();

    for (Device device : devices.subList(2, 5)) {
      pass(2000);
      IntStream.range(0, 3).forEach(minute -> upload(minute, List.of(device)));
    }

    IntStream.range(0, 3)
        .forEach(
            minute -> assertThat(outcomesOf(minute)).containsExactly("records_missing", "31/5"));
    assertPartiesHoldNothing();
  }

  @Test
  void recordsInReverseOrder_recoverTheWindowToo() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL));
    report(0, devices.subList(0, 2));
    settle(0);
    fill(devices.get(2), 0);
    assertThat(devices.get(2).outbox()).hasSizeGreaterThan(1);

    for (List<byte[]> left = devices.get(2).outbox(); !left.isEmpty(); pass(MINUTE)) {
      world.logs().append(world.topics().records(), "s2", left.remove(left.size() - 1));
    }

    assertThat(outcomes()).containsExactly("records_missing", "7/3");
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void releasedWindow_getsNoSecondRow_fromLateStreamsOrARetry(String policy) {
    List<Device> devices = enrol(6, policy);
    launch(first(1, FINAL));
    report(0, devices.subList(0, 3));
    settle(0);

    upload(0, devices.subList(3, 6));
    retry(0, 1);
    pass(2 * LATE);
    retry(0, 1);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void tooFewOwnersWithReadings_isFinal() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(FINAL);
    world.runUntil(minute(1));
    devices.get(2).advance(minute(1)).upload();

    report(0, devices.subList(0, 2));

    assertThat(outcomes()).containsExactly("population_below_minimum");
    assertThat(field("retry_until")).containsExactly("");
  }

  @Test
  void recordThatCameInTime_countsThoughItsShardIsBehindAtTheEndOfTheLatePeriod() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL));
    report(0, devices.subList(0, 2));
    world.runUntil(minute(60));
    List<Task> shards = IntStream.of(1, 3, 5).mapToObj(world.tasks()::get).toList();
    shards.forEach(Task::crash);
    upload(0, devices.subList(2, 3));
    pass(10 * MINUTE);

    shards.forEach(shard -> shard.start(world.now()));
    world.settle();

    assertThat(outcomes()).containsExactly("records_missing", "7/3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keptToken_ofAnOwnerWhoWithdraws_isDropped(boolean controllerStaysUp) {
    ControllerNode other = world.addController();
    List<Device> early = enrol(other, 2, HELD, Map.of());
    List<Device> late = enrol(3, HELD);
    launch(first(1, FINAL));
    report(0, early);
    settle(0);
    assertThat(tokens()).hasSize(2);
    early.get(0).setPolicy(PRIVATE);
    world.settle();
    if (!controllerStaysUp) {
      other.crash();
    }

    upload(0, late.subList(0, 1));
    pass(MINUTE);
    assertThat(sent(world.topics().trustees(), SetPart.FORMAT)).isEmpty();
    upload(0, late.subList(1, 3));
    pass(MINUTE);

    assertThat(outcomes()).containsExactly("records_missing", "30/4");
  }

  @Test
  void keptToken_ofARevokedOwner_isDropped_andDoesNotCountTowardsTheFloor() {
    List<Device> late = lateBesideKeptTokens(1, 3);

    world.revoke("s0");
    upload(0, late.subList(0, 2));
    pass(MINUTE);
    upload(0, late.subList(2, 3));
    pass(MINUTE);

    assertThat(outcomes()).containsExactly("records_missing", "14/3");
  }

  @Test
  void keptTokens_spareTheWaitForTheirController() {
    upload(0, lateBesideKeptTokens(2, 1));
    pass(MINUTE);

    assertThat(outcomes()).containsExactly("records_missing", "7/3");
  }

  @Test
  void lastWindow_thatRelease010Opened_recoversAfterARestart() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL));
    report(0, devices.subList(0, 2));
    // That release stored the open window, and no end of the opened ones.
    for (Task shard : IntStream.of(1, 3, 5).mapToObj(world.tasks()::get).toList()) {
      List<byte[]> keys = new ArrayList<>();
      byte letter = FormatId.OPENED_UNTIL.letter();
      shard
          .state()
          .scan(
              new byte[] {letter}, new byte[] {(byte) (letter + 1)}, (key, value) -> keys.add(key));
      keys.forEach(shard.state()::delete);
      shard.commit();
    }
    world.restartAll();
    settle(0);

    world.restartAll();
    upload(0, devices.subList(2, 3));

    assertThat(outcomes()).containsExactly("records_missing", "7/3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void heldToken_ofAnOwnerWhoLeavesWhileTheWindowWaits_isDropped(boolean revoked) {
    ControllerNode away = world.addController();
    List<Device> devices = enrol(3, HELD);
    enrol(away, 1, HELD, Map.of());
    launch(first(1, FINAL));
    away.crash();
    report(0, world.devices());

    if (revoked) {
      world.revoke("s0");
    } else {
      devices.get(0).setPolicy(PRIVATE);
    }
    world.settle();
    away.start();
    world.settle();

    assertThat(outcomes()).containsExactly("14/3");
  }

  @ParameterizedTest
  @CsvSource({"30000, population_below_minimum", "70000, 7/3"})
  void ownerWhoGoesPublic_fillsTheFloorOnlyOfWindowsThatHadEnded(long after, String outcome) {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL).replace("5 SECONDS", "20 SECONDS"));
    world.runUntil(minute(0) + after);
    devices.get(0).setPolicy(PUBLIC);

    report(0, devices);

    assertThat(outcomes()).containsExactly(outcome);
  }

  @Test
  void bill_recoversWhenItsDataOrItsControllerReturns() {
    Device meter = enrol(1, OWN).get(0);
    launch(first(3, BILLS));
    settle(0);
    upload(0, List.of(meter));

    host.crash();
    report(1, List.of(meter));
    meter.advance(minute(3)).upload();
    waitOut(1);
    host.start();
    world.settle();

    assertThat(outcomesOf(0)).containsExactly("records_missing", "1/1");
    assertThat(outcomesOf(1)).containsExactly("controllers_missing", "1/1");
    assertThat(outcomesOf(2)).containsExactly("no_readings");
  }

  @Test
  void bill_whoseControllerHadAgreed_outlastsTheLatePeriod() {
    Device meter = enrol(1, OWN).get(0);
    launch(first(1, BILLS));
    host.crashBefore(ControllerFaultsTest::isMembers);
    report(0, List.of(meter));
    pass(30 * LATE);

    host.start();
    world.settle();

    assertThat(outcomes()).containsExactly("token_missing", "1/1");
    assertPartiesHoldNothing();
  }

  @Test
  void streamThatIsIdleNowAndThen_addsNoState() {
    Device meter = enrol(1, OWN).get(0);
    launch(BILLS);
    IntConsumer twoMinutes =
        pair -> {
          world.runUntil(minute(2 * pair + 1));
          meter.advance(world.now()).upload();
          report(2 * pair + 1, List.of(meter));
        };
    twoMinutes.accept(0);
    int before = storedValues();

    IntStream.range(1, 5).forEach(twoMinutes);

    assertThat(outcomes()).hasSize(10).containsOnly("no_readings", "1/1");
    assertThat(storedValues()).isEqualTo(before);
  }

  @Test
  void windowInsideALongGap_hasNoReadings() {
    Device meter = enrol(1, OWN).get(0);
    upload(0, List.of(meter));
    world.jumpTo(minute(3000));
    meter.advance(minute(3000)).upload();

    launch(first(301, BILLS).replace("WITH (", "WITH (START_TIME = '%s', ".formatted(time(300))));

    assertThat(outcomes()).containsExactly("no_readings");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " EMIT CHANGES", " GROUP BY STREAM_ID"})
  void deadDevice_addsNoStateAfterTheLatePeriod(String clause) {
    List<Device> alive =
        enrol(4, clause.contains("GROUP") ? OWN : AT_LEAST_3).subList(0, clause.isEmpty() ? 2 : 3);
    launch(FINAL.replace("'1h'", "'5m'") + clause);
    IntStream.range(0, 10).forEach(minute -> report(minute, alive));
    int before = storedValues();

    IntStream.range(10, 30).forEach(minute -> report(minute, alive));

    assertThat(dormantWindows()).isEqualTo(4);
    assertThat(storedValues()).isEqualTo(before);
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void terminate_endsRecovery(String policy) {
    List<Device> devices = enrol(3, policy);
    launch(first(1, FINAL));
    report(0, devices.subList(0, 2));
    settle(0);

    world.submit(id -> new Command.Terminate(id, "q"));
    upload(0, devices.subList(2, 3));

    assertThat(retry(0, 1).verdict()).isEqualTo(CatalogEntry.Verdict.INVALID);
    assertThat(outcomes()).containsExactly("records_missing");
    assertPartiesHoldNothing();
  }

  /** Leaves the first window dormant with tokens whose controller then stops. */
  private List<Device> lateBesideKeptTokens(int tokens, int lateDevices) {
    ControllerNode other = world.addController();
    List<Device> early = enrol(other, tokens, HELD, Map.of());
    List<Device> late = enrol(lateDevices, HELD);
    launch(first(1, FINAL));
    report(0, early);
    settle(0);
    other.crash();
    return late;
  }
}
