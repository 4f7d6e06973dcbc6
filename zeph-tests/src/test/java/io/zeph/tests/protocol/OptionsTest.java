package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.DeviceOptions;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest extends Fleet {
  private static final String NOISY_STEPS =
      "CREATE STREAM q WITH (EPSILON = 1) AS SELECT SUM(steps) AS total" + MINUTES;

  @Test
  void streamAggregate_eachStreamGetsItsOwnRowsAndNoOtherOwnerDoes() {
    enrol(2, OWN);
    enrol(3, AT_LEAST_3);
    launch(TOTALS + " GROUP BY STREAM_ID");
    report(0, world.devices());

    assertThat(world.rows("q"))
        .map(row -> row.get("STREAM_ID").asText() + " " + outcome(row))
        .containsExactlyInAnyOrder("s0 1/1", "s1 2/1");
  }

  @Test
  void publicStream_rawEventsOpenOnlyForItAndOnlyTheSelectedAttribute() {
    enrol(1, PUBLIC);
    enrol(1, OWN);
    launch("CREATE STREAM q AS SELECT level" + MINUTES);
    report(0, world.devices());
    world.runUntil(minute(2));

    assertThat(world.rows("q"))
        .map(JsonNode::toString)
        .containsExactly("{\"time\":\"2025-03-01T12:00:25Z\",\"stream_id\":\"s0\",\"level\":1}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"aggr", "held"})
  void timeThatHidOthers_staysClosed_whenItsStreamGoesPublic(String option) {
    world.addTrustee("council");
    String hidden = "trustees: [council]\n" + policy("{option: " + option + ", clients: 3}");
    DeviceOptions raw = DeviceOptions.DEFAULT.withRawAttributes(List.of("level"));
    List<Device> devices =
        world.enrol(
            host,
            Stream.of("s0", "s1", "s2", "s3")
                .map(id -> world.enrolment(id, hidden).withDevice(raw))
                .toList());
    launch(TOTALS + " WITH (END_TIME = '2025-03-01 12:01')");
    report(0, devices);
    report(1, devices);

    devices.subList(0, 3).forEach(device -> device.setPolicy("backfill: true\n" + PUBLIC));
    String past = " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:02')";
    launch(TOTALS.replace(" q ", " together ") + past);
    launch(TOTALS.replace(" q ", " alone ") + " WHERE STREAM_ID = 's0' GROUP BY STREAM_ID" + past);
    launch("CREATE STREAM events AS SELECT level" + MINUTES + past);

    assertThat(outcomes()).containsExactly("15/4");
    assertThat(outcomes("together")).containsExactly("interval_spent", "7/3");
    assertThat(outcomes("alone")).containsExactly("interval_spent", "1/1");
    assertThat(world.rows("events"))
        .hasSize(3)
        .allMatch(row -> row.get("time").asText().contains("12:01:25"));
  }

  @Test
  void pseudonym_isSteadyForAStreamAndHidesItsId() {
    List<Device> devices = enrol(2, OWN);
    launch(
        "CREATE STREAM q AS SELECT PSEUDONYM(STREAM_ID) AS who, SUM(level) AS total"
            + MINUTES
            + " GROUP BY STREAM_ID");
    report(0, devices);
    report(1, devices);

    assertThat(world.rows("q"))
        .hasSize(4)
        .noneMatch(row -> row.toString().matches(".*\"s[01]\".*"));
    assertThat(
            world.rows("q").stream().map(row -> row.get("who").asText() + outcome(row)).distinct())
        .hasSize(2);
    assertThat(world.rows("q").stream().map(row -> row.get("who")).distinct()).hasSize(2);
  }

  @Test
  void dpAggregate_exactQueryIsRefused() {
    enrol(3, NOISY);

    assertThat(world.launch(TOTALS).message()).contains("needs_noise");
  }

  @Test
  void spentBudget_withholdsWindowsAlsoAfterARestartUntilItRenews() {
    List<Device> devices = enrol(3, NOISY);
    launch(NOISY_STEPS);
    for (int minute : new int[] {0, 1, 2, 3, 60}) {
      report(minute, devices);
      world.restartAll();
    }
    settle(60);

    List<JsonNode> rows = world.rows("q");
    assertThat(rows.subList(0, 2))
        .allMatch(row -> row.get("epsilon").asInt() == 1 && row.get("ci95").has("total"));
    assertThat(outcomes().subList(2, 4)).containsOnly("budget_exhausted");
    assertThat(rows.get(60).get("status").asText()).isEqualTo("released");
  }

  @Test
  void backfillOfManyWindows_spendsTheBudgetInWindowOrder() {
    List<Device> devices = enrol(3, NOISY);
    for (int minute = 0; minute < 6; minute++) {
      report(minute, devices);
    }
    settle(5);
    launch(NOISY_STEPS.replace("EPSILON = 1", "EPSILON = 1, START_TIME = '2025-03-01 12:00'"));

    assertThat(outcomes().subList(0, 2)).allMatch(outcome -> outcome.endsWith("/3"));
    assertThat(outcomes().subList(2, 6)).containsOnly("budget_exhausted");
  }

  @Test
  void londonDaysAcrossClockChanges_have23And25Hours() {
    String schema = SCHEMA.replace("tick: 10s", "tick: 1h").replace("[1m]", "[1d]");
    for (Map.Entry<String, Integer> day :
        Map.of("2025-03-30T00:00:00Z", 23, "2025-10-25T23:00:00Z", 25).entrySet()) {
      Instant midnight = Instant.parse(day.getKey());
      try (World london = new World(3, schema, midnight)) {
        String policy = AT_LEAST_3.replace("1m", "1d");
        london.enrol(
            london.addController(),
            Stream.of("a", "b", "c").map(id -> london.enrolment(id, policy)).toList());
        london.launch(
            "CREATE STREAM q WITH (TIME_ZONE = 'Europe/London') AS SELECT SUM(level) AS total FROM"
                + " Sensor WINDOW TUMBLING (SIZE 1 DAY)");
        for (int hour = 0; hour < 30; hour++) {
          london.runUntil(midnight.plusSeconds(3600L * hour).toEpochMilli());
          london.devices().forEach(device -> device.read(london.now(), Map.of("level", 1)));
          london.devices().forEach(Device::upload);
        }

        assertThat(london.rows("q")).map(Fleet::outcome).containsExactly(3 * day.getValue() + "/3");
      }
    }
  }
}
