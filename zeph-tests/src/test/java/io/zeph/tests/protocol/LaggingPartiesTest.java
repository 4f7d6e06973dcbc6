package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Parties that learn of a roster's changes later than the transformer makes them. */
class LaggingPartiesTest extends Fleet {

  @Test
  void check_thatOutlastsItsGeneration_stillServesTheLaterOnes() {
    ControllerNode slow = world.addController();
    Deque<Runnable> checks = new ArrayDeque<>();
    slow.host().runChecksOn(checks::add);
    enrol(slow, 1, AT_LEAST_3, Map.of());
    enrol(11, AT_LEAST_3);
    launch(TOTALS);
    for (int minute = 0; minute < 3; minute++) {
      enrol(1, AT_LEAST_3);
      report(minute, world.devices());
      settle(minute);
    }

    while (!checks.isEmpty()) {
      checks.remove().run();
      slow.host().process(List.of(), world.now());
    }
    report(3, world.devices());

    assertThat(outcomesOf(3)).containsExactly("32767/15");
    assertThat(slow.host().size().plans()).isOne();
  }

  @Test
  void backlog_thatIsReadOnePartitionAtATime_losesNoSeat() {
    String held = withTrustee();
    useOwnParties();
    enrol(6, held);
    launch(TOTALS);
    host.crash();
    for (int minute = 0; minute < 3; minute++) {
      host.start();
      enrol(3, held);
      host.crash();
      world.runUntil(minute(minute + 1) + 1);
    }
    world.devices().forEach(device -> device.advance(minute(3)));

    host.start();
    report(3, world.devices());

    assertThat(outcomesOf(3)).containsExactly("32767/15");
  }

  @Test
  void owner_whoIsErasedAndEnrolsAgain_costsTheOthersOfItsPartyNothing() {
    String held = withTrustee();
    List<Device> devices = new ArrayList<>(enrol(5, held));
    launch(TOTALS);
    world.runUntil(minute(0) + 1000);

    host.host().apply(world.now(), registry -> registry.erase("s0"));
    world.runUntil(minute(0) + 2000);
    devices.set(0, world.enrol(host, List.of(world.enrolment("s0", held))).get(0));
    report(0, devices);
    report(1, devices);
    settle(1);

    assertThat(outcomes()).containsExactly("30/4", "31/5");
  }

  /** Returns a policy that names it. */
  private String withTrustee() {
    world.addTrustee("t0");
    return "trustees: [t0]\n" + policy("held");
  }
}
