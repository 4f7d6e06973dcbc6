package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ControllerFaultsTest extends Fleet {
  private final ControllerNode fragile = world.addController();

  @BeforeEach
  void launchOverFourOwners() {
    enrol(3, AT_LEAST_3);
    enrol(fragile, 1, AT_LEAST_3, Map.of());
    launch(TOTALS);
  }

  @Test
  void controllerDownBeforeReady_andForLong_releasedWithoutIt() {
    fragile.crash();
    report(0, world.devices());
    waitOut(0);
    fragile.start();
    world.settle();

    assertThat(outcomesOf(0)).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.CONTROLLERS_MISSING))
        .isEqualTo(Map.of("ready", 1L));
  }

  @Test
  void controllerDiesAfterMembersAndReturnsInTime_releasedLate() {
    fragile.crashBefore(ControllerFaultsTest::isMembers);
    report(0, world.devices());
    report(1, world.devices());
    settle(1);
    assertThat(outcomes()).isEmpty();

    world.restartAll();
    fragile.start();
    world.settle();
    assertThat(outcomes()).containsExactly("15/4", "15/4");
  }

  @Test
  void controllerStaysAway_withheld_andReleasedForTheSameSetOnItsReturn() {
    fragile.crashBefore(ControllerFaultsTest::isMembers);
    report(0, world.devices());
    world.runUntil(minute(7));
    fragile.start();
    world.settle();

    assertThat(outcomesOf(0)).containsExactly("token_missing", "15/4");
    assertThat(
            world.logs().of(world.topics().requests()).stream()
                .map(Logs.Message::value)
                .filter(ControllerFaultsTest::isMembers)
                .map(bytes -> ((Broadcast.Members) Broadcast.FORMAT.decode(bytes)).setHash())
                .distinct())
        .hasSize(1);
  }

  @Test
  void forgedToken_rejectedWhileTheWindowWaits() {
    fragile.crashBefore(ControllerFaultsTest::isMembers);
    report(0, world.devices());
    Logs.Message honest =
        world.logs().of(world.topics().replies()).stream()
            .filter(message -> Token.FORMAT.matches(message.value()))
            .findFirst()
            .orElseThrow();
    Token token = Token.FORMAT.decodeTagged(honest.value());
    Bytes absent = world.catalog().stream("s3").orElseThrow().party().id();
    Token claimed =
        new Token(
            token.plan(),
            absent,
            token.windowStart(),
            token.setHash(),
            token.nonce(),
            token.values(),
            List.of(),
            Bytes.EMPTY);
    world
        .logs()
        .append(
            honest.topic(),
            honest.key(),
            Token.FORMAT.encodeTagged(claimed, (bytes, length) -> Format.tagOf(honest.value())));
    world.logs().append(honest);
    world.settle();
    assertThat(outcomes()).isEmpty();

    fragile.start();
    world.settle();
    assertThat(outcomes()).containsExactly("15/4");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .isEqualTo(Map.of("forged", 1L));
  }

  @Test
  void everyMessageOfAnEarlierWindowReplayed_changesNothing() {
    report(0, world.devices());
    world.logs().all().stream()
        .filter(
            message ->
                message.topic().endsWith("requests")
                    || message.topic().endsWith("replies")
                    || message.topic().endsWith("records"))
        .forEach(world.logs()::append);
    report(1, world.devices().subList(1, 4));
    settle(1);

    assertThat(outcomes()).containsExactly("15/4", "14/3");
  }

  @Test
  void everyPartyRestartsMidWindow_sameSumOnce() {
    world.devices().forEach(device -> device.read(minute(0), Map.of("level", 100)));
    world.devices().forEach(device -> device.advance(minute(0) + 10_000).upload());
    world.runUntil(minute(0) + 10_000);
    world.restartAll();
    report(0, world.devices());
    world.restartAll();
    settle(0);

    assertThat(outcomes()).containsExactly("415/4");
  }

  @Test
  void policySetOnAClockFarAhead_theStreamStaysInAQueryThatEndsBeforeThatTime() {
    world.submit(id -> new Command.Terminate(id, "q"));
    fragile
        .host()
        .apply(
            minute(100_000),
            registry -> registry.setPolicy("s3", PolicyText.of("policy", AT_LEAST_3)));
    world.settle();
    launch(TOTALS.replace(" q ", " soon WITH (END_TIME = '2025-03-01 13:00') "));

    report(0, world.devices());

    assertThat(outcomes("soon")).containsExactly("15/4");
  }

  @Test
  void ownerWithdrawsBetweenReadyAndToken_leftOutOfTheWindow() {
    report(0, world.devices().subList(1, 4));
    world.devices().get(3).setPolicy(PRIVATE);
    report(0, world.devices().subList(0, 1));

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void ownerErasedMidQuery_othersGoOnAndItsCiphertextsAreDeleted() {
    report(0, world.devices());
    fragile.host().apply(world.now(), registry -> registry.erase("s3"));
    report(1, world.devices());
    settle(1);
    report(2, world.devices());

    assertThat(outcomes()).containsExactly("15/4", "7/3", "7/3");
    assertThat(world.catalog().stream("s3")).isEmpty();
    assertThat(world.tasks().stream().flatMap(task -> task.records().entries().values().stream()))
        .map(bytes -> CipherRecord.FORMAT.decodeTagged(bytes).stream())
        .containsOnly("s0", "s1", "s2");
  }

  @Test
  void deviceReplaced_oldOneNoLongerCountsAndNewOneDoes() {
    List<Device> devices = new ArrayList<>(world.devices());
    Credentials fresh =
        fragile.host().change(world.now(), registry -> registry.replaceDevice("s3", null, null));
    report(0, devices);
    Device stolen = devices.set(3, world.deviceFor(fresh, fragile));
    stolen.read(minute(1), Map.of("level", 1000));
    stolen.advance(minute(2)).upload();
    report(1, devices);

    assertThat(outcomes()).containsExactly("15/4", "15/4");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .containsOnlyKeys("outside_epoch");
  }

  static boolean isMembers(byte[] message) {
    return Broadcast.FORMAT.matches(message)
        && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members;
  }
}
