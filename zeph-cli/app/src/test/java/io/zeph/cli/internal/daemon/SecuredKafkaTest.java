package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.server.ServerCommand;
import io.zeph.cli.internal.server.ServerSettings;
import io.zeph.server.internal.kafka.TopicRepair;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedTrial.class)
@Timeout(180)
class SecuredKafkaTest {
  private final Trial trial;

  SecuredKafkaTest(Trial trial) {
    this.trial = trial;
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "AVRO"})
  void printedAcls_sufficeForAQuery(String format) throws Exception {
    String name = "Load" + format;
    Path schema =
        Files.writeString(
            trial.file(name + ".yaml"),
            Files.readString(Trial.EXAMPLE.resolve("schema.yaml"))
                .replace("LiveMeter", name + "Meter"));
    trial.on("server", "admin", "sql", "--register", schema).succeeded();
    trial.on("controller", "admin", "controller", "register", schema).succeeded();
    Instant start = Instant.parse("2024-03-01T00:00:00Z");
    for (int home = 1; home <= 3; home++) {
      upload(name + home, name + "Meter", start, home);
    }
    await()
        .until(
            () ->
                trial
                    .on("server", "read", "sql", "EXPLAIN " + select(name))
                    .succeeded()
                    .matches("(?s).*qualifying +3.*"));

    String properties =
        "START_TIME='%s', END_TIME='%s', VALUE_FORMAT='%s'"
            .formatted(start, start.plusSeconds(30), format);
    trial
        .on(
            "server",
            "launch",
            "sql",
            "CREATE STREAM " + name + " WITH (" + properties + ") AS " + select(name))
        .succeeded();

    await().until(() -> totals(name, 100).size() >= 3);
    assertThat(totals(name.toLowerCase(Locale.ROOT), 100)).containsExactly(6L, 60L, 600L);
    assertThat(totals(name, 2)).containsExactly(60L, 600L);
    assertThat(trial.on("server", "read", "sql", "--avro-schema", name).succeeded())
        .contains("\"total\"");
    assertThat(
            trial
                .on("controller", name + 1, "owner", "releases", name + 1, "--format", "jsonl")
                .succeeded())
        .contains("\"query\":\"" + name + "\"", "\"windows\":3");
    String topic = format.equals("JSON") ? "zeph.results" : "zeph.results." + name;
    assertThat(read("consumer", topic)).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"producer,zeph.records", "controller,zeph.results", "consumer,zeph.replies"})
  void printedAcls_allowNoOtherReading(String user, String topic) {
    assertThatThrownBy(() -> read(user, topic)).hasMessageContaining("Not authorized");
  }

  @ParameterizedTest
  @ValueSource(strings = {"server", "controller"})
  void start_wrongPassword_isNamed(String daemon) {
    Map<String, String> kafka = trial.kafka("controller", "mistyped");

    Ran ran = zeph(daemon, "--config", trial.configWith(daemon, kafka));

    ran.failed(1, "password", kafka.get("bootstrap.servers"));
    assertThat(ran.err()).doesNotContain("mistyped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"server", "controller"})
  void start_malformedLogin_doesNotQuoteIt(String daemon) {
    Ran ran =
        zeph(
            daemon,
            "--config",
            trial.configWith(daemon, trial.kafka("controller", "a\" secretword")));

    ran.failed(2, "sasl.jaas.config");
    assertThat(ran.err()).doesNotContain("secretword");
  }

  @ParameterizedTest
  @CsvSource({"server,transformer", "controller,controller"})
  void start_beforeItsBrokerAnswers_waitsAndSaysSo(String role, String user) throws Exception {
    Map<String, String> kafka = new HashMap<>(trial.kafka(user));
    try (LateBroker late = new LateBroker(kafka.get("bootstrap.servers"));
        Daemon daemon = new Daemon()) {
      kafka.put("bootstrap.servers", late.address());
      int port = LateBroker.freePort();
      Settings settings =
          Settings.load(
              trial.configWith(role, kafka),
              "LATE",
              Map.of("LATE_HTTP_PORT", Integer.toString(port)),
              role.equals("server") ? ServerSettings.KEYS : ControllerSettings.KEYS);
      CompletableFuture<ApiServer> started =
          CompletableFuture.supplyAsync(
              () ->
                  role.equals("server")
                      ? ServerCommand.start(daemon, settings)
                      : ControllerDaemon.start(daemon, settings));
      String url = "http://127.0.0.1:" + port;

      await()
          .until(
              () ->
                  started.isDone()
                      || zeph("health", "--url", url)
                          .err()
                          .contains("waiting for Kafka: cannot reach"));
      assertThat(started).isNotDone();
      late.open();

      assertThat(started.get().url()).isEqualTo(url);
      zeph("health", "--url", url, "--wait", 120).succeeded();
    }
  }

  @Test
  void topicProperties_thatTheAclsKeepAServerFromSetting_areNamedAndSetByTopicsCreate()
      throws Exception {
    Map<String, Object> kafka = new HashMap<>(trial.kafka("transformer"));
    kafka.put("topic.rejects.retention.ms", "3600000");
    try (TopicSetup setup = new TopicSetup(new Topics("zeph"), kafka)) {
      TopicRepair repair = new TopicRepair(setup);
      Partitions counts = new Partitions(2, 7, 2);
      assertThat(repair.run("zeph.transformer", counts).faults())
          .singleElement()
          .asString()
          .contains("retention.ms=3600000", "zeph.rejects", "denies access");

      Path config =
          Files.writeString(
              trial.file("short.yaml"),
              Files.readString(trial.file("admin.yaml"))
                  .replace("kafka: {", "kafka: {topic.rejects.retention.ms: 3600000, "));
      zeph("topics", "create", "--config", config).succeeded();

      await().until(() -> repair.run("zeph.transformer", counts).faults().isEmpty());
    }
  }

  @Test
  void createTopics_again_changesNothingAndChecksPartitions() throws Exception {
    Path config = trial.file("admin.yaml");
    assertThat(zeph("topics", "create", "--config", config).succeeded()).isEmpty();

    Path wider =
        Files.writeString(
            trial.file("wider.yaml"),
            Files.readString(config).replace("partitions: 2", "partitions: 3"));
    zeph("topics", "create", "--config", wider).failed(2, "zeph.records has 2 partitions");

    Files.writeString(wider, Files.readString(config).replace("requestPartitions: 7", ""));
    zeph("topics", "create", "--config", wider).failed(2, "zeph.requests has 7 partitions");
  }

  private static String select(String name) {
    return "SELECT SUM(watts) AS total FROM "
        + name
        + "Meter WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 SECONDS);";
  }

  private void upload(String owner, String schema, Instant start, int watts) throws IOException {
    trial.addOwner(owner, schema);
    trial
        .on(
            "controller",
            owner,
            "policy",
            "set",
            owner,
            owner + "-meter",
            Trial.EXAMPLE.resolve("policy.yaml"),
            "--backfill")
        .succeeded();
    String csv =
        "time,watts\n%s,%d\n%s,%d\n%s,%d\n"
            .formatted(
                start,
                watts,
                start.plusSeconds(10),
                10 * watts,
                start.plusSeconds(20),
                100 * watts);
    zeph(
            "produce",
            "--credentials",
            trial.file(owner + ".credentials"),
            "--state-dir",
            trial.file(owner + ".state"),
            "--config",
            Files.writeString(
                trial.file("producer.yaml"), "kafka: " + ApiJson.write(trial.kafka("producer"))),
            "--input",
            Files.writeString(trial.file(owner + ".csv"), csv),
            "--time-column",
            "time",
            "--until",
            start.plusSeconds(30))
        .succeeded();
  }

  private List<Long> totals(String query, int limit) {
    return trial
        .on("server", "read", "sql", "--results", query, "--limit", limit, "--format", "jsonl")
        .succeeded()
        .lines()
        .map(row -> ApiJson.read(row, JsonNode.class).path("total").asLong())
        .toList();
  }

  private int read(String user, String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            new HashMap<>(trial.kafka(user)),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      consumer.seekToBeginning(consumer.assignment());
      return consumer.poll(Duration.ofSeconds(30)).count();
    }
  }
}
