package io.zeph.benchmarks.trustees;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.replay.Devices;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Generated owners, their readings, and the rows that those must give. */
public final class Homes {
  static final long WINDOW_MILLIS = 60_000;

  private static final String SCHEMA_YAML =
      """
      name: Home
      tick: 1m
      maxEventsPerTick: 1
      metadataAttributes: [{name: number, type: integer}]
      streamAttributes: [{name: watts, type: integer, min: 0, max: 50000, aggregations: [var]}]
      streamPolicyOptions:
        - {name: held, option: aggregate, clients: [5], window: [1m], protocol: trustees}
      """;
  static final Schema SCHEMA = SchemaParser.parse("schema", SCHEMA_YAML);

  private static final List<String> TRUSTEES = List.of("first", "second", "third");
  private static final PolicyText POLICY =
      PolicyText.of("policy", "{trustees: " + TRUSTEES + ", privacyPolicy: {watts: held}}")
          .withBackfill();
  private static final ObjectMapper JSON = new ObjectMapper();

  private Homes() {}

  /** With three trustees. */
  static LocalDeployment deploy(Path folder, Duration readyTimeout) {
    LocalDeployment zeph =
        LocalDeployment.start(
            DeploymentFolder.create(folder.resolve("zeph"), "benchmark", null)
                .addTrustees(TRUSTEES),
            config -> config.readyTimeout(readyTimeout));
    zeph.registerSchema("schema", SCHEMA_YAML);
    return zeph;
  }

  static Enrolment enrolment(int home) {
    String id = "home-" + home;
    return Enrolment.of(id, id, SCHEMA.name())
        .withPolicy(POLICY)
        .withMetadata(Map.of("number", Integer.toString(home)));
  }

  /** Starts a query over the first homes. It opens three values: count, sum and sum of squares. */
  static void launch(LocalDeployment zeph, String name, int homes, Window span, int graceSeconds) {
    String sql =
        """
        SELECT COUNT(watts) AS n, SUM(watts) AS total, VAR_POP(watts) AS spread FROM Home
        WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD %d SECONDS) WHERE number < %d
        """
            .formatted(graceSeconds, homes);
    zeph.analyst()
        .backfill(
            name,
            "query",
            sql,
            Instant.ofEpochMilli(span.start()),
            Instant.ofEpochMilli(span.end()));
  }

  static Devices devices(LocalDeployment zeph, List<String> credentials, Window span) {
    return new Devices(zeph, credentials, new Windows(WINDOW_MILLIS, Windows.UTC), span);
  }

  /** Has each device encrypt and send its reading of one window. */
  static void send(Devices devices, int homes, long start) {
    EncodedReading reading = new ReadingEncoder(SCHEMA).newReading();
    for (int home = 0; home < homes; home++) {
      reading.setEncoded(0, watts(home, start));
      devices.add(home, start, reading);
    }
    devices.passBordersUpTo(start + WINDOW_MILLIS);
  }

  /** Throws unless a row is released, and holds exactly these homes' readings. */
  public static void check(byte[] json, long start, int[] homes) {
    long[] readings = Arrays.stream(homes).mapToLong(home -> watts(home, start)).toArray();
    double mean = Arrays.stream(readings).average().orElseThrow();
    double spread =
        Arrays.stream(readings)
            .mapToDouble(each -> Math.pow((double) each - mean, 2))
            .average()
            .orElseThrow();
    JsonNode row;
    try {
      row = JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!row.path("window_start").asText().equals(Instant.ofEpochMilli(start).toString())
        || row.path("contributors").asInt() != homes.length
        || row.path("n").asInt() != homes.length
        || row.path("total").asLong() != Arrays.stream(readings).sum()
        || Math.abs(row.path("spread").asDouble() / spread - 1) > 1e-10) {
      throw new IllegalStateException(
          "the row differs from the readings of " + homes.length + " homes: " + row);
    }
  }

  public static long watts(int home, long start) {
    return new SplittableRandom(start * 1_000_003 + home).nextLong(50_001);
  }
}
