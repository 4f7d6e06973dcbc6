package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.DeviceOptions;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.tests.world.Device;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A shift moves every reading, by counts that go from the device through the shard, proved. */
class ShiftTest extends Fleet {
  private static final String SHIFTED = "privacyPolicy:\n  level: {option: moved, window: 1m}\n";
  private static final String QUERY =
      "CREATE STREAM q AS SELECT SUM(level) AS total, COUNT(level) AS n"
          + MINUTES
          + " GROUP BY STREAM_ID";

  ShiftTest() {
    super(
        SCHEMA
            + "  - {name: moved, option: stream-aggregate, window: [1m], limits: {level: {shift:"
            + " 500000}}}\n");
  }

  @Test
  void mean_movesByOneConstant_andAWindowWithoutValuesShowsNothing() {
    Device device = enrol(1, SHIFTED).get(0);
    launch(QUERY);

    upload(device, 0, 1);
    upload(device, 1, 6);
    upload(device, 2, 0);

    long constant = errors().get(0);
    assertThat(constant).isNotZero().isBetween(-500_000L, 500_000L);
    assertThat(errors()).containsExactly(constant, 6 * constant, 0L);
  }

  @Test
  void pastWindows_andRecordsInAnyOrder_haveTheSameConstant() {
    Device device = enrol(1, SHIFTED).get(0);
    upload(device, 0, 3);
    launch(QUERY.replace("q AS", "q WITH (START_TIME = '2025-03-01 12:00') AS"));
    world.runUntil(minute(2));
    read(device, 1, 6);
    Collections.reverse(device.outbox());
    device.upload();
    settle(1);

    assertThat(errors()).hasSize(2).doesNotContain(0L).endsWith(2 * errors().get(0));
  }

  /** A shard stores its sum so far after 64 records or so. */
  @Test
  void windowThatIsAddedUpInSteps_acrossRestarts_hasAllItsCounts() {
    Device device = enrol(1, SHIFTED).get(0);
    launch(QUERY.replace("SIZE 1 MINUTE", "SIZE 30 MINUTES"));

    for (int minute = 0; minute < 60; minute++) {
      upload(device, minute, minute < 30 ? 6 : minute == 30 ? 1 : 0);
      if (minute % 13 == 12) {
        world.restartAll();
      }
    }

    assertThat(errors()).hasSize(2).doesNotContain(0L).startsWith(180 * errors().get(1));
  }

  @Test
  void legacyDevice_releasesNoSumUntilItHasNewCredentials_andLaterOnesKeepTheConstant() {
    Device old =
        world
            .enrol(
                host,
                List.of(
                    world
                        .enrolment("s0", SHIFTED)
                        .withDevice(DeviceOptions.DEFAULT.withLegacySdk())))
            .get(0);
    assertThat(world.launch(QUERY).message()).contains("counts_unproved");
    assertThat(needsNewCredentials()).isTrue();

    Device second = replaceFrom(1);
    launch(QUERY);
    Device third = replaceFrom(2);
    upload(old, 0, 1);
    upload(second, 1, 1);
    upload(third, 2, 1);

    assertThat(needsNewCredentials()).isFalse();
    assertThat(errors()).hasSize(2).doesNotContain(0L).containsOnly(errors().get(0));
  }

  @Test
  void recordWithoutTheMacThatItsEpochPromises_isSetAside() {
    Credentials real = enrol(1, SHIFTED).get(0).credentials();
    Device unproving =
        world.deviceFor(
            new Credentials(
                real.deployment(),
                "s0",
                0,
                0,
                real.master(),
                real.schemaYaml(),
                List.of(),
                false,
                null,
                false),
            host);
    launch(QUERY);

    upload(unproving, 0, 1);

    assertThat(errors()).isEmpty();
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsOnlyKeys("malformed");
  }

  private boolean needsNewCredentials() {
    return host.host()
        .inspect(world.now(), reports -> reports.stream("s0"))
        .orElseThrow()
        .needsNewCredentials();
  }

  private Device replaceFrom(int minute) {
    Credentials renewed =
        host.host()
            .change(
                world.now(),
                registry ->
                    registry.replaceDevice("s0", Instant.ofEpochMilli(minute(minute)), null));
    world.settle();
    return world.deviceFor(renewed, host);
  }

  /** So many ticks have the level 70, and the others a reading without one. */
  private static void read(Device device, int minute, int values) {
    for (int tick = 0; tick < 6; tick++) {
      device.read(
          minute(minute) + tick * 10_000L,
          tick < values ? Map.of("level", 70) : Map.of("steps", 1));
    }
    device.advance(minute(minute + 1));
  }

  private void upload(Device device, int minute, int values) {
    world.runUntil(minute(minute + 1));
    read(device, minute, values);
    device.upload();
    settle(minute);
  }

  /** How far each released total is from the true one. */
  private List<Long> errors() {
    return world.rows("q").stream()
        .filter(row -> row.get("status").asText().equals("released"))
        .sorted(Comparator.comparing((JsonNode row) -> row.get("window_start").asText()))
        .map(row -> row.get("total").asLong() - 70 * row.get("n").asLong())
        .toList();
  }
}
