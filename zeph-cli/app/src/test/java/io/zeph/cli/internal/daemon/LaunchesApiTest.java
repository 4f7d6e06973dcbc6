package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Queries that follow each other under one name. Their schema has no streams, so all is withheld.
 */
@ExtendWith(SharedTrial.class)
@Timeout(180)
class LaunchesApiTest {
  private static final String SCHEMA =
      """
      name: Empty
      tick: 1h
      streamAttributes:
        - {name: x, type: integer, min: 0, max: 9}
      streamPolicyOptions:
        - {name: open, option: public}
      """;
  private static final String TWO_HOURS =
      "DERIVED = FALSE, START_TIME = '2024-01-01', END_TIME = '2024-01-01 02:00'";

  private final Trial trial;
  private final ApiClient reader;

  LaunchesApiTest(Trial trial) {
    this.trial = trial;
    this.reader = trial.client("server", "read");
    trial.client("server", "admin").send("POST", "/v1/schemas", Map.of("yaml", SCHEMA));
  }

  @Test
  void sameName_eachLaunchKeepsItsOwnRows() throws Exception {
    String first = run("..", TWO_HOURS, "SUM(x) AS total");
    String second = run("..", TWO_HOURS.replace("02:00", "03:00"), "COUNT(x) AS n");

    assertThat(results("..")).hasSize(3);
    assertThat(results("..", "--launch", second)).hasSize(3);
    assertThat(results("..", "--launch", first)).hasSize(2);
    assertThat(csv("/v1/queries/~../results.csv?launch=" + first))
        .hasSize(3)
        .first(STRING)
        .startsWith("window_start,window_end,status,contributors,reason,total");
    assertThat(reader.get("/v1/queries"))
        .filteredOn(each -> each.get("name").asText().equals(".."))
        .map(each -> each.get("launch").asText())
        .containsExactly(second, first);
    trial.on("server", "read", "sql", "--results", "..", "--launch", 7).failed(2, "no launch '7'");
  }

  @Test
  void rowsOfRelease010_belongToTheLaunchBeforeThem() throws Exception {
    String first = run("Old", TWO_HOURS, "AVG(x) AS mean");
    long launched = Long.parseLong(first);
    String row = "{\"window_start\":\"2024-01-01T00:00:00Z\",\"status\":\"released\",%s}";
    try (KafkaProducer<String, String> old = producer()) {
      String topic = "zeph.results";
      old.send(
              new ProducerRecord<>(topic, null, launched - 1, "Old", row.formatted("\"mean\":1.5")))
          .get();
      old.send(new ProducerRecord<>(topic, null, launched + 1, "Old", row.formatted("\"total\":7")))
          .get();
      old.send(new ProducerRecord<>(topic, null, launched + 1, "Old", row.formatted("\"mean\":2")))
          .get();
    }
    run("Old", TWO_HOURS, "AVG(x) AS mean");

    assertThat(results("Old")).hasSize(2).allMatch(each -> each.contains("withheld"));
    assertThat(results("Old", "--launch", first))
        .hasSize(3)
        .endsWith(row.formatted("\"mean\":2.0"));
    assertThat(results("Old", "--launch", 0))
        .containsExactly(row.formatted("\"mean\":1.5"), row.formatted("\"total\":7"));
  }

  @Test
  void windowWithSeveralRows_isOnceInTheCsv_andEachTimeInTheResults() throws Exception {
    String launch = run("Twice", TWO_HOURS, "SUM(x) AS total");
    String row =
        "{\"window_start\":\"2024-01-01T00:00:00Z\",\"status\":\"released\",\"expected\":9,\"total\":7}";
    try (KafkaProducer<String, String> transformer = producer()) {
      ProducerRecord<String, String> recovered = new ProducerRecord<>("zeph.results", "Twice", row);
      recovered.headers().add("zeph.launch", launch.getBytes(StandardCharsets.UTF_8));
      transformer.send(recovered).get();
    }

    assertThat(results("Twice")).hasSize(3).endsWith(row);
    assertThat(results("Twice", "--latest")).hasSize(2).contains(row);
    assertThat(csv("/v1/queries/Twice/results.csv?latest=false")).hasSize(4);
    assertThat(csv("/v1/queries/Twice/results.csv"))
        .hasSize(3)
        .startsWith(
            "window_start,window_end,status,contributors,reason,total,suppressed,expected,retry_until")
        .contains("2024-01-01T00:00:00Z,,released,,,7,,9,");
  }

  @Test
  void retry_needsTheRoleLaunch_aQueryAndATimeOfIt() {
    run("Again", TWO_HOURS + ", TIME_ZONE = 'Asia/Tokyo'", "SUM(x)");
    String sql = "RETRY again FROM '2024-01-01 01:00' TO '2024-01-01 02:00'";

    assertThatThrownBy(() -> reader.send("POST", "/v1/statements", Map.of("sql", sql)))
        .hasMessageContaining("launch");
    trial
        .on("server", "launch", "sql", sql.replace("again", "agin"))
        .failed(2, "Did you mean Again?");
    trial
        .on("server", "launch", "sql", sql.replace("01:00", "02:00"))
        .failed(2, "sql:1:40: TO must be later than FROM");
    trial
        .on("server", "launch", "sql", sql.replace(":00'", ":00Z'"))
        .failed(2, "no window of this time");
  }

  @Test
  void endedQuery_behindAMillionLaterRows_isStillReached() throws Exception {
    String topic = "zeph.results.busy";
    run("Buried", TWO_HOURS + ", KAFKA_TOPIC = '" + topic + "'", "SUM(x)");
    long later = Instant.now().plus(Duration.ofMinutes(30)).toEpochMilli();
    try (KafkaProducer<String, String> others = producer()) {
      Future<RecordMetadata> last = null;
      for (int i = 0; i < 1_000_000; i++) {
        last = others.send(new ProducerRecord<>(topic, 0, later, "other", "{}"));
      }
      assertThat(last.get().offset()).isGreaterThan(1_000_000);
    }

    assertThat(results("Buried")).hasSize(2);
  }

  @Test
  void flatRows_haveAColumnForEachBound() throws Exception {
    run("Bounds", TWO_HOURS + ", EPSILON = 1", "SUM(x) AS `=total`");

    assertThat(
            trial
                .on("server", "read", "sql", "--results", "Bounds", "--flat", "--format", "csv")
                .succeeded())
        .startsWith(
            "window_start,window_end,status,contributors,reason,'=total,'=total.low,'=total.high,epsilon");
  }

  @Test
  void startTime_withTooManyPastWindows_isRefusedWithTheirCount() {
    String query =
        " WITH (START_TIME = '2014-01-01', END_TIME = '2024-01-01') AS SELECT SUM(watts) FROM"
            + " LiveMeter WINDOW TUMBLING (SIZE 10 SECONDS);";

    for (String verb : List.of("CREATE STREAM Decade", "EXPLAIN CREATE STREAM Decade")) {
      trial.on("server", "launch", "sql", verb + query).failed(2, "31,553,280 past windows of 10s");
    }
  }

  /** Returns the launch, once the query has finished. */
  private String run(String name, String properties, String item) {
    String sql =
        "CREATE STREAM `%s` WITH (%s) AS SELECT %s FROM Empty WINDOW TUMBLING (SIZE 1 HOUR);";
    trial.on("server", "launch", "sql", sql.formatted(name, properties, item)).succeeded();
    return await()
        .until(
            () -> reader.get(ApiClient.path("/v1/queries/{query}", name)),
            query -> query.get("state").asText().equals("finished"))
        .get("launch")
        .asText();
  }

  private List<String> results(String name, Object... options) {
    Object[] args =
        Stream.concat(Stream.of("sql", "--format", "jsonl", "--results", name), Stream.of(options))
            .toArray();
    return trial.on("server", "read", args).succeeded().lines().toList();
  }

  private List<String> csv(String path) throws IOException {
    try (InputStream csv = reader.open("GET", path, null)) {
      return SmallFiles.read(csv, "csv").lines().toList();
    }
  }

  private KafkaProducer<String, String> producer() {
    Map<String, Object> settings = new HashMap<>(trial.kafka("transformer"));
    settings.put("batch.size", 500_000);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }
}
