package io.zeph.tests.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import io.zeph.tests.world.Device;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;

/** Kafka Connect's own converter, set up as docs/results.md says, on the transformer's rows. */
class ConnectConverterTest {
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final String HOURLY = " FROM SmartMeter WINDOW TUMBLING (SIZE 1 HOUR)";

  @Test
  void toConnectData_exactRows_givesTheirFields() throws IOException {
    List<Object> rows =
        convertedRows(
            "aggr",
            "AS SELECT tariff, SUM(kwh) AS total, AVG(kwh), VAR_POP(kwh), HISTOGRAM(kwh) AS shape"
                + HOURLY
                + " GROUP BY tariff");

    assertThat(rows).hasSize(2);
    assertThat(rows.get(0))
        .asInstanceOf(MAP)
        .containsEntry("window_start", "2024-03-01T00:00:00Z")
        .containsEntry("contributors", 20L)
        .containsEntry("tariff", null)
        .containsEntry("total", 6.02)
        .containsEntry("AVG(kwh)", 0.301)
        .containsEntry("VAR_POP(kwh)", 0.0)
        .extractingByKey("shape", LIST)
        .startsWith(0L, 20L, 0L);
    assertThat(rows.get(1))
        .asInstanceOf(MAP)
        .containsEntry("status", "withheld")
        .containsEntry("reason", "population_below_minimum");
  }

  @Test
  void toConnectData_noisyRow_givesItsNestedIntervals() throws IOException {
    List<Object> rows =
        convertedRows("noisy", "WITH (EPSILON = 0.5) AS SELECT SUM(kwh) AS total" + HOURLY);

    assertThat(rows.get(0))
        .asInstanceOf(MAP)
        .containsEntry("epsilon", 0.5)
        .extractingByKey("ci95", MAP)
        .extractingByKey("total", LIST)
        .hasSize(2)
        .hasOnlyElementsOfType(Double.class);
  }

  /** Twenty homes read in the first of two hours. */
  private static List<Object> convertedRows(String option, String query) throws IOException {
    String schema = Files.readString(Path.of("../examples/smart-meter/schema.yaml"));
    String policy = "privacyPolicy: {kwh: {option: " + option + ", clients: 20, window: 1h}}";
    try (World world = new World(1, schema, START);
        JsonConverter converter = new JsonConverter()) {
      List<Device> homes =
          world.enrol(
              world.addController(),
              IntStream.range(0, 20).mapToObj(i -> world.enrolment("home-" + i, policy)).toList());
      world.launch("CREATE STREAM q " + query);
      long end = START.plus(HOUR.multipliedBy(2)).toEpochMilli();
      world.jumpTo(end);
      for (Device home : homes) {
        home.read(START.toEpochMilli(), Map.of("kwh", "0.301"));
        home.advance(end).upload();
      }
      world.runUntil(end + HOUR.toMillis() / 2);

      converter.configure(Map.of("schemas.enable", false), false);
      return world.logs().of(world.topics().results()).stream()
          .map(row -> converter.toConnectData(row.topic(), row.value()).value())
          .sorted(Comparator.comparing(row -> (String) ((Map<?, ?>) row).get("window_start")))
          .toList();
    }
  }
}
