package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.message.Command;
import io.zeph.tests.world.Device;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds what EXPLAIN predicts under two-server against what a launch then does. */
class ExplainTwoServerTest extends TwoServerFleet {
  private static final int WEEK = 7 * 24 * 60;
  private static final String FROM_NOON =
      TOTALS.replace(" q ", " q WITH (START_TIME = '2025-03-01 12:00') ");

  @Test
  void oneStreamWithSpentTime_withholdsTheWholeRound() {
    enrol(host, 3, PROVED, Map.of("region", "north"));
    enrol(3, PROVED);
    launch(TOTALS.replace(" q ", " first ") + " WHERE region = 'north'");
    report(0, world.devices());
    settle(0);
    world.submit(id -> new Command.Terminate(id, "first"));

    Explained explained = Explained.of(world, FROM_NOON);
    assertThat(Explained.withoutRows(world, FROM_NOON).get("may be withheld"))
        .isEqualTo(explained.get("withheld"));
    launch(FROM_NOON);
    report(1, world.devices());

    assertThat(explained.get("withheld"))
        .isEqualTo(
            "the windows from 2025-03-01T12:00:00Z to 2025-03-01T12:01:00Z (interval_spent)");
    assertThat(outcomes()).containsExactly("interval_spent", "63/6");
  }

  @Test
  void budget_lastsAsLongAsPredicted() {
    List<Device> devices = enrol(3, PROVED_NOISY);

    Explained explained = Explained.of(world, NOISY_TOTALS);
    launch(NOISY_TOTALS);
    for (int minute = 0; minute < 3; minute++) {
      report(minute, devices);
    }
    settle(2);

    assertThat(explained.get("budget")).contains("2 of 60 windows");
    assertThat(outcomes().indexOf("budget_exhausted")).isEqualTo(2);
  }

  @Test
  void lapsedConsent_isForeseen() {
    List<Device> devices = enrol(3, PROVED);
    world.settle();
    host.crash();
    world.jumpTo(minute(WEEK));
    devices.forEach(device -> device.startNewChain(minute(WEEK)));

    Explained explained = Explained.of(world, TOTALS);
    launch(TOTALS);
    report(WEEK, devices);
    settle(WEEK);

    assertThat(explained.get("outcome")).isEqualTo("withheld");
    assertThat(explained.get("no consent")).contains("3 streams", "lapsed", "consent_missing");
    assertThat(explained.get("withheld")).endsWith("(controllers_missing)");
    assertThat(outcomes()).containsExactly("controllers_missing");
    host.start();
    assertThat(
            Explained.of(world, TOTALS.replace("level", "steps").replace(" q ", " r "))
                .get("outcome"))
        .isEqualTo("released");
  }

  @Test
  void holdAfterAMoveToAnotherProtocol_isForeseen() {
    List<Device> devices = enrol(3, PROVED);
    report(0, devices);
    devices.forEach(each -> each.setPolicy("backfill: true\n" + policy("aggr")));
    List<Device> successors = devices.stream().map(each -> replace(each, 2)).toList();
    world.runUntil(minute(2));

    Explained explained = Explained.of(world, TOTALS);
    launch(TOTALS);
    report(2, successors);
    settle(2);

    assertThat(explained.get("may be withheld"))
        .startsWith("the windows from 2025-03-01T12:02:00Z to 2025-03-08T12:02:00Z");
    assertThat(explained.get("not known")).contains("3 streams", "reported_by_device");
    assertThat(outcomes()).containsExactly("population_below_minimum");
  }

  @Test
  void holdAfterAMoveToAnotherLightServer_isForeseen() {
    world.addTrustee("other");
    List<Device> devices = enrol(3, PROVED);
    devices.forEach(each -> each.setPolicy(PROVED.replace("light", "other")));
    List<Device> successors = devices.stream().map(each -> replace(each, 1)).toList();
    world.runUntil(minute(1));

    Explained explained = Explained.of(world, TOTALS);
    launch(TOTALS);
    report(1, successors);
    settle(1);

    assertThat(explained.get("withheld"))
        .startsWith("the windows from 2025-03-01T12:01:00Z to 2025-03-08T")
        .endsWith("(records_missing)");
    assertThat(outcomes()).containsExactly("records_missing");
  }
}
