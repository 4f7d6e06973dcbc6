package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** The base of tests that follow a few devices through one-minute windows. */
abstract class Fleet {
  static final String SCHEMA =
      """
      name: Sensor
      tick: 10s
      idle: absent
      maxEventsPerTick: 4
      metadataAttributes:
        - {name: region, type: [string, optional]}
      streamAttributes:
        - {name: level, type: integer, min: -1000000, max: 1000000, optional: true, aggregations: [var]}
        - {name: steps, type: integer, min: 0, max: 10, optional: true, aggregations: [hist], buckets: {width: 5}}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3, 10], window: [1m], collusion: 0.1}
        - name: noisy
          option: dp-aggregate
          clients: [3]
          window: [1m]
          collusion: 0.1
          budget: {epsilon: 2, per: 1h}
        - {name: held, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: trustees}
        - name: heldNoisy
          option: dp-aggregate
          clients: [3]
          window: [1m]
          collusion: 0.1
          protocol: trustees
          budget: {epsilon: 2, per: 1h}
        - {name: plenty, option: dp-aggregate, clients: [3], window: [1m], protocol: trustees, budget: {epsilon: 1000}}
        - {name: own, option: stream-aggregate, window: [1m]}
        - {name: open, option: public}
        - {name: priv, option: private}
      """;

  static final String AT_LEAST_3 = policy("{option: aggr, clients: 3, window: 1m}");
  static final String AT_LEAST_10 = policy("{option: aggr, clients: 10, window: 1m}");
  static final String NOISY = policy("{option: noisy, clients: 3, window: 1m}");
  static final String OWN = policy("{option: own, window: 1m}");
  static final String PUBLIC = policy("{option: open}");
  static final String PRIVATE = policy("{option: priv}");

  static final String MINUTES =
      " FROM Sensor WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 5 SECONDS)";
  static final String OWN_RUN = " WITH (DERIVED = FALSE)";
  static final String TOTALS = "CREATE STREAM q AS SELECT SUM(level) AS total" + MINUTES;

  static final Instant START = Instant.parse("2025-03-01T12:00:00Z");
  static final long MINUTE = 60_000;
  static final long GRACE = 5000;

  /** Past a window's grace period, and the short wait for a few silent controllers. */
  static final long SETTLED = 15_000;

  final World world;
  ControllerNode host;

  Fleet() {
    this(SCHEMA);
  }

  Fleet(String schema) {
    this(schema, 1);
  }

  Fleet(String schema, int parties) {
    world = new World(1, schema, START);
    world.setParties(parties);
    host = world.addController();
  }

  @AfterEach
  void closeWorld() {
    world.close();
  }

  /** Makes the host a new one, on which each owner answers by itself. */
  void useOwnParties() {
    world.setParties(World.OWN_PARTIES);
    host = world.addController();
  }

  static String policy(String choice) {
    return "privacyPolicy:\n  level: " + choice + "\n  steps: " + choice + "\n";
  }

  static long minute(int index) {
    return START.toEpochMilli() + index * MINUTE;
  }

  List<Device> enrol(int count, String policy) {
    return enrol(host, count, policy, Map.of());
  }

  List<Device> enrol(ControllerNode node, int count, String policy, Map<String, String> metadata) {
    int first = world.devices().size();
    return world.enrol(
        node,
        IntStream.range(first, first + count)
            .mapToObj(i -> world.enrolment("s" + i, policy).withMetadata(metadata))
            .toList());
  }

  void launch(String sql) {
    CatalogEntry.Outcome outcome = world.launch(sql);
    assertThat(outcome.verdict()).as(outcome.message()).isEqualTo(CatalogEntry.Verdict.DONE);
  }

  /** The device with the number i reads 2^i once, so a total names its contributors. */
  static void fill(Device device, int minute) {
    int number = Integer.parseInt(device.id().substring(1));
    device.read(minute(minute) + 25_000, Map.of("level", 1 << number, "steps", 1));
    device.advance(minute(minute + 1));
  }

  /** Runs to the end of a minute, at which the devices upload what they read in it. */
  void report(int minute, List<Device> devices) {
    world.runUntil(minute(minute + 1));
    devices.forEach(device -> fill(device, minute));
    devices.forEach(Device::upload);
    world.settle();
  }

  void settle(int minute) {
    world.runUntil(minute(minute + 1) + SETTLED);
  }

  /** Runs past a window's wait for controllers that hold much of it. */
  void waitOut(int minute) {
    world.runUntil(
        minute(minute + 1) + SETTLED + TimeLimits.DEFAULT.controllerTimeout().toMillis());
  }

  List<String> outcomesOf(int minute) {
    String start = Instant.ofEpochMilli(minute(minute)).toString();
    return world.rows("q").stream()
        .filter(row -> row.get("window_start").asText().equals(start))
        .map(Fleet::outcome)
        .toList();
  }

  /** For each row in the order of its window: "total/contributors", or why it was withheld. */
  List<String> outcomes(String query) {
    return world.rows(query).stream()
        .sorted(Comparator.comparing(row -> row.get("window_start").asText()))
        .map(Fleet::outcome)
        .toList();
  }

  List<String> outcomes() {
    return outcomes("q");
  }

  static String outcome(JsonNode row) {
    return row.has("reason")
        ? row.get("reason").asText()
        : row.get("total").asText() + "/" + row.get("contributors").asText();
  }
}
