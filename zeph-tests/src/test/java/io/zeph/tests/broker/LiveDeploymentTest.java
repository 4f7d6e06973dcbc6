package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import io.zeph.server.Analyst;
import io.zeph.server.Answer;
import io.zeph.server.TransformerConfig;
import io.zeph.server.TransformerTopology;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The public APIs of all three roles together, on a real broker and the wall clock. */
@Timeout(180)
class LiveDeploymentTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SCHEMA =
      """
      name: Pulse
      tick: 1s
      idle: absent
      maxEventsPerTick: 1
      streamAttributes:
        - {name: beats, type: integer, min: 0, max: 1000}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1s]}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1s], budget: {epsilon: 2}}
      """;
  private static final String EXACT =
      "privacyPolicy: {beats: {option: aggr, clients: 3, window: 1s}}";
  private static final String SELECT =
      " SELECT SUM(beats) AS total FROM Pulse WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 2"
          + " SECONDS)";
  private static final Instant PAST = Instant.parse("2024-01-01T00:00:00Z");

  @TempDir Path temporary;
  private DeploymentFolder folder;

  @BeforeEach
  void createFolder() {
    folder = DeploymentFolder.create(temporary.resolve("deployment"), "service", BROKER.servers());
  }

  @Test
  void garbageAndLogAppendTime_rowsAreRightAndSilenceEndsInAWithheldRow() throws Exception {
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      useLogAppendTime(zeph);
      Map<String, String> credentials = enrol(zeph, EXACT);
      sendGarbage(zeph);
      upload(credentials, PAST, 5);
      zeph.analyst().backfill("past", "query", SELECT, PAST, PAST.plusSeconds(5));
      assertThat(rows(zeph, zeph.topics().results(), "past", 5))
          .map(row -> row.get("total").asInt())
          .containsExactlyInAnyOrder(0, 4, 8, 12, 16);

      zeph.analyst().execute("query", "CREATE STREAM live AS" + SELECT);
      assertThat(rows(zeph, zeph.topics().results(), "live", 2))
          .allMatch(row -> row.get("reason").asText().equals("records_missing"));
      assertThat(zeph.transformer().counters().get("records_rejected"))
          .isEqualTo(Map.of("malformed", 12L, "too_large", 1L));
      assertThat(rows(zeph, zeph.topics().rejects(), "malformed", 1))
          .noneMatch(row -> row.toString().contains("beats"));
      assertThat(zeph.transformer().failure()).isEmpty();
    }
  }

  @Test
  void restartWithWipedStores_catalogSurvivesAndASpentBudgetStaysSpent() throws IOException {
    String noisy = SELECT + " WITH (EPSILON = 1)";
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      upload(enrol(zeph, EXACT.replace("aggr", "noisy")), PAST, 5);
      zeph.analyst().backfill("before", "query", noisy, PAST, PAST.plusSeconds(3));
      assertThat(rows(zeph, zeph.topics().results(), "before", 3))
          .map(row -> row.path("reason").asText("released"))
          .containsExactlyInAnyOrder("released", "released", "budget_exhausted");
    }
    Utils.delete(folder.path().resolve("transformer").toFile());
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      assertThat(zeph.analyst().execute("script", "SHOW STREAMS").get(0).rows())
          .containsExactly(List.of("Pulse", "1", "1s", "4"));
      zeph.analyst().backfill("after", "query", noisy, PAST.plusSeconds(3), PAST.plusSeconds(5));
      assertThat(rows(zeph, zeph.topics().results(), "after", 2))
          .allMatch(row -> row.get("reason").asText().equals("budget_exhausted"));
    }
  }

  @Test
  void moreRequestPartitionsThanOthers_everyControllerIsReached() throws Exception {
    try (LocalDeployment zeph =
            LocalDeployment.start(folder, config -> config.partitions(2).requestPartitions(11));
        Admin admin = Admin.create(zeph.kafka())) {
      upload(enrol(zeph, EXACT), PAST, 3);
      zeph.analyst().backfill("past", "query", SELECT, PAST, PAST.plusSeconds(3));

      assertThat(rows(zeph, zeph.topics().results(), "past", 3))
          .map(row -> row.get("total").asInt())
          .containsExactlyInAnyOrder(0, 4, 8);
      String requests = zeph.topics().requests();
      assertThat(
              admin
                  .describeTopics(List.of(requests))
                  .topicNameValues()
                  .get(requests)
                  .get()
                  .partitions())
          .hasSize(11);
    }
  }

  @Test
  void explain_whileItRuns_holdsUpNoOtherStatement() {
    AtomicReference<Runnable> meanwhile = new AtomicReference<>(() -> {});
    Thread explaining = Thread.currentThread();
    // Planning reads the clock, which gives the test a place inside it.
    Clock clock =
        ((InstantSource)
                () -> {
                  if (Thread.currentThread() == explaining) {
                    meanwhile.get().run();
                  }
                  return Instant.now();
                })
            .withZone(ZoneOffset.UTC);
    try (LocalDeployment zeph = LocalDeployment.start(folder, config -> config.clock(clock))) {
      enrol(zeph, EXACT);
      String script =
          "EXPLAIN%1$s; CREATE STREAM q AS%1$s; SHOW QUERIES; TERMINATE q".formatted(SELECT);
      List<Answer> others = new ArrayList<>();
      meanwhile.set(
          () ->
              others.addAll(
                  CompletableFuture.supplyAsync(() -> zeph.analyst().execute("other", script))
                      .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                      .join()));

      Answer answer = zeph.analyst().explain("slow", SELECT);
      meanwhile.set(() -> {});

      assertThat(answer.rows()).contains(List.of("streams qualifying", "4"));
      assertThat(others).map(Answer::message).contains("Terminated q.");
    }
  }

  @Test
  void statements_launchListDescribeAndTerminate() {
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      enrol(zeph, EXACT);
      Analyst analyst = zeph.analyst();
      List<Answer> answers =
          analyst.execute(
              "script",
              "EXPLAIN%1$s; CREATE STREAM Beats AS%1$s; EXPLAIN%1$s; SHOW QUERIES; DESCRIBE beats; DESCRIBE pulse"
                  .formatted(SELECT));

      assertThat(answers.get(0).rows()).contains(List.of("streams qualifying", "4"));
      assertThat(answers.get(1).message()).contains("Launched Beats", zeph.topics().results());
      assertThat(answers.get(2).rows()).contains(List.of("derived from", "Beats"));
      assertThat(answers.get(3).rows())
          .singleElement()
          .matches(row -> row.subList(0, 3).equals(List.of("Beats", "running", "Pulse")));
      assertThat(answers.get(4).rows()).contains(List.of("streams qualifying", "4"));
      assertThat(answers.get(5).rows())
          .contains(List.of("beats", "attribute", "integer", "0 to 1000"));
      assertThatThrownBy(
              () ->
                  analyst.execute(
                      "script", "CREATE STREAM rival WITH (DERIVED = FALSE) AS" + SELECT))
          .isInstanceOf(PolicyRefusedException.class);
      Map.of(
              "CREATE STREAM beats AS" + SELECT,
              "is running",
              SELECT,
              "needs a name",
              "TERMINATE beets",
              "Did you mean Beats?",
              "DESCRIBE pulze",
              "Did you mean Pulse?",
              "CREATE STREAM x WITH (KAFKA_TOPIC = '" + zeph.topics().commands() + "') AS" + SELECT,
              "internal")
          .forEach(
              (sql, message) ->
                  assertThatThrownBy(() -> analyst.execute("script", sql))
                      .isInstanceOf(InvalidInputException.class)
                      .hasMessageContaining(message));
      analyst.execute("script", "TERMINATE beats");
      assertThat(analyst.isRunning("Beats")).isFalse();
    }
  }

  @Test
  void explain_readsWhichWindowsEarlierQueriesWithheld() {
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      upload(enrol(zeph, EXACT), PAST, 2);
      Analyst analyst = zeph.analyst();
      analyst.backfill("json", "query", SELECT, PAST, PAST.plusSeconds(3));
      String avro = SELECT + " WITH (VALUE_FORMAT = 'AVRO')";
      analyst.backfill("avro", "query", avro, PAST.plusSeconds(3), PAST.plusSeconds(4));
      await().atMost(TIMEOUT).until(() -> !analyst.isRunning("json") && !analyst.isRunning("avro"));

      String again = SELECT + " WITH (START_TIME = '2024-01-01', END_TIME = '2024-01-02')";
      assertThat(analyst.explain("query", again).rows())
          .contains(
              List.of(
                  "withheld",
                  "the windows from 2024-01-01T00:00:00Z to 2024-01-01T00:00:02Z"
                      + " (interval_spent)"));
    }
  }

  @Test
  void inAUsersOwnStreamsApplication_givesAStreamOfResults() {
    try (LocalDeployment zeph = LocalDeployment.start(folder, UnaryOperator.identity())) {
      upload(enrol(zeph, EXACT), PAST, 2);
      zeph.transformer().close();
      TransformerConfig config =
          TransformerConfig.builder()
              .kafkaProperties(zeph.kafka())
              .deployment(folder.name())
              .identity(folder.serviceKey(), folder.serviceCertificate())
              .issuerCertificate(folder.issuerCertificate())
              .stateDirectory(temporary.resolve("own"))
              .build();
      List<Object> totals = new CopyOnWriteArrayList<>();

      StreamsBuilder builder = new StreamsBuilder();
      TransformerTopology topology = TransformerTopology.addTo(builder, config);
      topology
          .results()
          .filterNot((query, row) -> row.isWithheld())
          .foreach((query, row) -> totals.add(row.fields().get("total")));
      try (KafkaStreams streams = new KafkaStreams(builder.build(), topology.streamsProperties())) {
        streams.start();
        zeph.analyst().backfill("past", "query", SELECT, PAST, PAST.plusSeconds(2));
        await()
            .atMost(TIMEOUT)
            .untilAsserted(() -> assertThat(totals).containsExactlyInAnyOrder(0L, 4L));
      }
    }
  }

  private static Map<String, String> enrol(LocalDeployment zeph, String policy) {
    zeph.registerSchema("schema", SCHEMA);
    return zeph.enrol(
        zeph.controller(),
        Stream.of("a", "b", "c", "d")
            .map(
                id ->
                    Enrolment.of(id, id, "Pulse")
                        .withPolicy(PolicyText.of("policy", policy).withBackfill()))
            .toList());
  }

  /** Every device reads i in the second i. */
  private void upload(Map<String, String> credentials, Instant from, int seconds) {
    try (ProducerGroup group =
        ZephProducer.builder(temporary.resolve("devices"))
            .bootstrapServers(BROKER.servers())
            .eventTime()
            .openGroup()) {
      for (String text : credentials.values()) {
        ZephProducer producer = group.open(text);
        for (int i = 0; i < seconds; i++) {
          producer.send(from.plusSeconds(i), Map.of("beats", i));
        }
        producer.advanceTo(from.plusSeconds(seconds));
      }
      group.flush().join();
    }
  }

  private static void sendGarbage(LocalDeployment zeph) throws Exception {
    Topics topics = zeph.topics();
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(zeph.kafka(), new ByteArraySerializer(), new ByteArraySerializer())) {
      for (String topic : List.of(topics.records(), topics.replies(), topics.commands())) {
        for (String value : Arrays.asList(null, "", "{\"beats\": 72}", "R\1\177\177\177")) {
          producer
              .send(
                  new ProducerRecord<>(
                      topic, value == null ? null : value.getBytes(StandardCharsets.UTF_8)))
              .get();
        }
      }
      producer.send(new ProducerRecord<>(topics.records(), new byte[1_000_000])).get();
    }
  }

  private static void useLogAppendTime(LocalDeployment zeph) throws Exception {
    AlterConfigOp change =
        new AlterConfigOp(
            new ConfigEntry("message.timestamp.type", "LogAppendTime"), AlterConfigOp.OpType.SET);
    try (Admin admin = Admin.create(zeph.kafka())) {
      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.TOPIC, zeph.topics().records()),
                  List.of(change)))
          .all()
          .get();
    }
  }

  private static List<JsonNode> rows(LocalDeployment zeph, String topic, String key, int count) {
    List<JsonNode> rows = new ArrayList<>();
    try (TopicReader reader = TopicReader.fromStart(zeph.kafka(), topic)) {
      await()
          .pollInSameThread()
          .atMost(TIMEOUT)
          .until(
              () -> {
                for (byte[] value : reader.poll(key)) {
                  rows.add(JSON.readTree(value));
                }
                return rows.size() >= count;
              });
    }
    return rows;
  }
}
