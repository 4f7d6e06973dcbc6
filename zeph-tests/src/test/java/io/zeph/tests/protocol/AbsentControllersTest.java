package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AbsentControllersTest extends LateFleet {
  private final ControllerNode away = world.addController();

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void controllerAwayForMinutes_delaysEachRow_andLosesNoStream(String policy) {
    enrol(3, policy);
    enrol(away, 1, policy, Map.of());
    launch(TOTALS);
    away.crash();
    IntStream.range(0, 14).forEach(minute -> report(minute, world.devices()));
    assertThat(outcomes()).isEmpty();

    away.start();
    world.settle();

    assertThat(outcomes()).hasSize(14).containsOnly("15/4");
    assertThat(field("expected")).containsOnly("4");
  }

  @Test
  void controllerWithJustATenth_isNotWaitedFor() {
    enrol(9, AT_LEAST_3);
    enrol(away, 1, AT_LEAST_3, Map.of());
    launch(TOTALS);
    away.crash();

    report(0, world.devices());
    settle(0);

    assertThat(outcomes()).containsExactly("511/9");
    assertThat(field("expected")).containsExactly("10");
  }

  @Test
  void largeControllerReturns_smallOneIsNotWaitedForAnyLonger() {
    ControllerNode small = world.addController();
    enrol(5, AT_LEAST_3);
    enrol(away, 4, AT_LEAST_3, Map.of());
    enrol(small, 1, AT_LEAST_3, Map.of());
    launch(first(1, FINAL));
    away.crash();
    small.crash();
    report(0, world.devices());
    pass(7 * MINUTE);

    away.start();
    pass(SETTLED);

    assertThat(outcomes()).containsExactly("511/9");
  }

  @Test
  void transformerDown_itsDeadlinesDoNotRun() {
    enrol(3, AT_LEAST_3);
    enrol(away, 1, AT_LEAST_3, Map.of());
    launch(first(1, FINAL));
    away.crash();
    report(0, world.devices());
    settle(0);

    world.jumpTo(minute(30));
    world.restartAll();
    pass(10 * MINUTE);
    away.start();
    world.settle();

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void transformerFrozen_itsDeadlinesDoNotRun() {
    enrol(3, AT_LEAST_3);
    enrol(away, 1, AT_LEAST_3, Map.of());
    launch(first(1, FINAL));
    away.crash();
    report(0, world.devices());
    settle(0);

    world.jumpTo(minute(30));
    pass(10 * MINUTE);
    away.start();
    world.settle();

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void pastWindows_waitOnceForADeadController_andThenCatchUp() {
    enrol(3, AT_LEAST_3);
    enrol(away, 1, AT_LEAST_3, Map.of());
    IntStream.range(0, 150).forEach(minute -> report(minute, world.devices()));
    pass(20 * MINUTE);
    away.crash();

    launch(first(150, FINAL).replace("WITH (", "WITH (START_TIME = '%s', ".formatted(time(0))));
    pass(14 * MINUTE);
    assertThat(outcomes()).isEmpty();
    pass(2 * MINUTE);

    assertThat(outcomes()).hasSize(150).containsOnly("7/3");
    assertThat(field("expected")).containsOnly("");
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void floorNeedsTheController_withheld_andReleasedOnItsReturn_evenAfterTheQuerysEnd(
      String policy) {
    enrol(2, policy);
    enrol(away, 2, policy, Map.of());
    launch(first(1, FINAL));
    away.crash();
    report(0, world.devices());
    waitOut(0);
    assertThat(outcomes()).containsExactly("controllers_missing");
    assertThat(field("retry_until")).containsExactly(time(61).toString());
    assertThat(world.catalog().query("q").orElseThrow().state())
        .isEqualTo(CatalogEntry.State.FINISHED);
    assertThat(host.host().size().openWindows()).as("reservations").isZero();
    world.restartAll();

    away.start();
    world.settle();

    assertThat(outcomes()).containsExactly("controllers_missing", "15/4");
    assertPartiesHoldNothing();
  }

  @ParameterizedTest
  @MethodSource("bothProtocols")
  void controllerReturnsAfterTheWait_itsStreamsReviseTheRow(String policy) {
    enrol(3, policy);
    enrol(away, 3, policy, Map.of());
    launch(first(1, CHANGES));
    away.crash();
    report(0, world.devices());
    waitOut(0);

    away.start();
    pass(SETTLED);

    assertThat(outcomes()).containsExactly("7/3", "63/6");
    assertPartiesHoldNothing();
  }

  @Test
  void trusteeReturnsAfterItsTimeout_theSetStillOpens() {
    enrol(3, HELD);
    launch(first(1, FINAL).replace("'1h'", "'2d'"));
    trustees.get(1).crash();
    report(0, world.devices());
    pass(25 * LATE);
    world.restartAll();
    assertThat(outcomes()).containsExactly("trustee_missing");

    trustees.get(1).start();
    world.settle();

    assertThat(outcomes()).containsExactly("trustee_missing", "7/3");
    assertPartiesHoldNothing();
  }

  @Test
  void setThatNeverOpens_isNotRunAgain_butLateStreamsGiveTheRow() {
    List<Device> early = new ArrayList<>(enrol(3, AT_LEAST_3));
    early.addAll(enrol(away, 1, AT_LEAST_3, Map.of()));
    List<Device> late = enrol(3, AT_LEAST_3);
    launch(first(1, FINAL));
    away.crashBefore(ControllerFaultsTest::isMembers);
    report(0, early);
    pass(10 * MINUTE);
    upload(0, late);
    pass(LATE - 11 * MINUTE);
    assertThat(outcomes()).as("while the set can open").containsExactly("token_missing");

    pass(2 * MINUTE);
    away.start();
    world.settle();

    assertThat(outcomes()).containsExactly("token_missing", "112/3");
    assertPartiesHoldNothing();
  }
}
