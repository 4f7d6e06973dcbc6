package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.QueryInfo;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.OwnerMove;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An owner changes its controller, while a light server opens its devices' reports. */
class TwoServerMoveTest extends TwoServerFleet {
  private final ControllerNode next = world.addController();

  @Test
  void liveQuery_goesOn_andOnlyTheNewDeviceGetsConsent() {
    List<Device> devices = new ArrayList<>(enrol(4, PROVED));
    launch(TOTALS);
    report(0, devices);
    settle(0);

    devices.set(3, move("s3", 2));
    report(1, devices.subList(0, 3));
    report(2, devices);
    report(3, devices);
    settle(3);

    assertThat(outcomes()).containsExactly("15/4", "7/3", "15/4", "15/4");
    assertThat(world.catalog().stream("s3").orElseThrow().devices())
        .map(device -> device.registered() != null)
        .containsExactly(false, true);
  }

  @Test
  void oldDevicesConsent_keepsTheNewControllerFromItsTime() {
    List<Device> devices = new ArrayList<>(enrol(2, policy("{option: aggr}")));
    enrol(1, PROVED).get(0).setPolicy(policy("{option: aggr}"));
    devices.add(move("s2", 1));
    launch(TOTALS);

    report(0, devices.subList(0, 2));
    report(1, devices);
    settle(1);

    assertThat(world.rows("q")).noneMatch(row -> row.hasNonNull("total"));
    assertThat(next.host().<List<QueryInfo>>inspect(world.now(), views -> views.queries("s2")))
        .map(QueryInfo::refusal)
        .containsExactly("reported_by_device");
  }

  @Test
  void budgetThatTheOldControllerHasCharged_goesToALightServerWithItsNextPeriod() {
    List<Device> devices = enrol(3, policy("noisy"));
    launch(NOISY_TOTALS);
    report(0, devices);
    devices.get(0).setPolicy(PROVED_NOISY);

    assertThat(move("s0", 2).credentials().reporting().fromMillis()).isEqualTo(minute(60));
  }

  @Test
  void export_isRefused_whileNoControllerCouldEquipTheDevice() {
    Enrolment enrolment =
        world.enrolment("s0", PRIVATE).withDevice(DeviceOptions.DEFAULT.withPerEvent());
    world.enrol(host, List.of(enrolment)).get(0).setPolicy(PROVED_NOISY);

    assertThatThrownBy(() -> new OwnerMove(world, "s0", next).exportFrom(host))
        .hasMessageContaining("noise cannot hide");
    assertThat(host.host().size().streams()).isOne();
  }

  private Device move(String owner, int border) {
    OwnerMove move = new OwnerMove(world, owner, next);
    return move.importAt(move.exportFrom(host), minute(border));
  }
}
