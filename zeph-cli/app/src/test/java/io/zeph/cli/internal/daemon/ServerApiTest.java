package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedTrial.class)
@Timeout(180)
class ServerApiTest {
  private final Trial trial;

  ServerApiTest(Trial trial) {
    this.trial = trial;
  }

  @ParameterizedTest
  @ValueSource(strings = {"read", "admin"})
  void launchOrTerminate_withoutTheRole_isForbidden(String role) throws IOException {
    String launch = Files.readString(Trial.EXAMPLE.resolve("load.sql"));

    trial.on("server", role, "sql", "SHOW QUERIES; " + launch).failed(1, "forbidden");
    trial.on("server", role, "sql", "TERMINATE TotalLoad;").failed(1, "forbidden");
    assertThat(trial.on("server", "read", "sql", "SHOW QUERIES;").succeeded())
        .doesNotContain("TotalLoad");
  }

  @Test
  void registerAndResults_needTheirOwnRoles() {
    trial
        .on("server", "launch", "sql", "--register", Trial.EXAMPLE.resolve("schema.yaml"))
        .failed(1, "forbidden");
    trial.on("server", "launch", "sql", "--results", "Any").failed(1, "forbidden");
    assertThat(trial.client("server", "read").get("/v1/schemas").findValuesAsText("name"))
        .contains("LiveMeter");
    assertThat(trial.client("server", "read").get("/v1/schemas").findValues("version"))
        .allMatch(JsonNode::isInt);
  }

  @Test
  void badInput_namesItsPlaceAndExitsWith2() throws IOException {
    Path sql = Files.writeString(trial.file("wrong.sql"), "SHOW QUERIES;\nSELEKT 1;");
    Path schema = Files.writeString(trial.file("wrong.yaml"), "name: A\ntik: 1s\n");

    trial.on("server", "read", "sql", "--file", sql).failed(2, "wrong.sql:2");
    trial.on("server", "admin", "sql", "--register", schema).failed(2, "wrong.yaml:2");
    trial.on("server", "read", "sql", "--results", "Nothing").failed(2, "no query 'Nothing'");
    trial.on("server", "read", "sql", "--results", "Nothing", "--limit", 0).failed(2, "limit");
  }

  @Test
  void launch_thatNoOwnerAllows_exitsWith3() {
    trial.addOwner("reserved", "LiveMeter");
    String select =
        "SELECT SUM(watts) FROM LiveMeter WINDOW TUMBLING (SIZE 10 SECONDS) WHERE STREAM_ID ="
            + " 'reserved-meter';";
    await()
        .until(
            () ->
                trial
                    .on("server", "read", "sql", "EXPLAIN " + select)
                    .succeeded()
                    .contains("left out"));

    trial
        .on("server", "launch", "sql", "CREATE STREAM Refused AS " + select)
        .failed(3, "no owner's policy");
  }

  @ParameterizedTest
  @ValueSource(strings = {"server", "controller"})
  void statusRoutes_needNoToken(String daemon) throws IOException {
    ApiClient anonymous = trial.client(daemon, null);
    String manual = Files.readString(Path.of("../../docs/operations.md"));

    assertThat(anonymous.get("/health/live").get("status").asText()).isEqualTo("live");
    assertThat(text(anonymous, "/openapi.yaml")).contains("title: Zeph " + daemon);
    List<String> metrics =
        Pattern.compile("# TYPE (zeph_\\w+)")
            .matcher(text(anonymous, "/metrics"))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(metrics)
        .contains("zeph_lag_records")
        .allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));
    assertThat(metrics)
        .containsAll(
            daemon.equals("server")
                ? List.of(
                    "zeph_records_late_total",
                    "zeph_records_rejected_total",
                    "zeph_controllers_missing_total",
                    "zeph_windows_withheld_total")
                : List.of("zeph_tokens_issued_total", "zeph_refusals_total"));
  }

  @Test
  void metrics_malformedRecord_isCounted() throws Exception {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            new HashMap<>(trial.kafka("producer")),
            new StringSerializer(),
            new StringSerializer())) {
      producer.send(new ProducerRecord<>("zeph.records", "key", "not a record")).get();
    }

    String series = "zeph_records_rejected_total{reason=\"malformed\"} 1.0";
    await().until(() -> text(trial.client("server", null), "/metrics").contains(series));
    assertThat(trial.client("server", null).get("/health/ready").get("status").asText())
        .isEqualTo("ready");
  }

  private static String text(ApiClient client, String path) throws IOException {
    try (InputStream in = client.open("GET", path, null)) {
      return SmallFiles.read(in, path);
    }
  }
}
