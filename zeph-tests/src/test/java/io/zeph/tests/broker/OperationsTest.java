package io.zeph.tests.broker;

import static io.zeph.tests.broker.Site.PAST;
import static io.zeph.tests.broker.Site.select;
import static io.zeph.tests.broker.Site.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.PrivacyController;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.TransformerTopology;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Resend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What months on a real cluster bring: retention, compaction, outages and operators' slips. */
@Timeout(240)
class OperationsTest {
  private static EmbeddedBroker broker;
  private static Admin admin;
  private static KafkaProducer<String, byte[]> producer;

  @TempDir Path scratch;
  private Site site;

  @BeforeAll
  static void startBroker(@TempDir Path data) {
    broker =
        EmbeddedBroker.start(
            data,
            Map.of(
                "log.cleaner.backoff.ms",
                "200",
                "create.topic.policy.class.name",
                TopicPolicy.class.getName()));
    Map<String, Object> client = Map.of("bootstrap.servers", broker.bootstrapServers());
    admin = Admin.create(client);
    producer = new KafkaProducer<>(client, new StringSerializer(), new ByteArraySerializer());
  }

  @AfterAll
  static void stopBroker() {
    producer.close();
    admin.close();
    broker.close();
  }

  @BeforeEach
  void createSite() {
    site = new Site(scratch.resolve("site"), broker.bootstrapServers());
  }

  @AfterEach
  void closeSite() {
    site.close();
  }

  @Test
  void erasure_leavesTheChangelog_andNoOldStoreOrIdleAnalystRevivesIt() throws Exception {
    for (String topic : List.of("changelogs", "catalog")) {
      site.kafka.put("topic." + topic + ".max.compaction.lag.ms", 200);
      site.kafka.put("topic." + topic + ".delete.retention.ms", 200);
    }
    Transformer first = site.transformer();
    Analyst idle = site.analyst();
    PrivacyController controller = populate(idle);
    until(() -> mentions(site.changelog("records"), "home-a", false));
    first.close();
    Path flushed = copy(site.stateDirectory(), scratch.resolve("flushed"));

    Transformer second = site.transformer();
    controller.eraseOwner("home-a");
    // Nothing is written now but the stamps, without which Kafka would never compact.
    until(() -> !mentions(site.changelog("records"), "home-a", false));
    second.close();
    for (String topic : List.of(site.changelog("manager"), site.topics.catalog())) {
      until(
          () -> {
            write(topic, "filler", null);
            return !mentions(topic, "stream/home-a", true);
          });
    }
    // A process that is killed leaves its stores as they were at their last flush.
    Utils.delete(site.stateDirectory().toFile());
    copy(flushed, site.stateDirectory());
    site.transformer();

    assertThat(idle.streamCount()).isEqualTo(3);
    assertThat(idle.backfill("q", "query", select("beats"), PAST, PAST.plusSeconds(2)).message())
        .contains("3 of 3 matching streams");
  }

  @Test
  void restart_withRecentStores_keepsThemAndReportsNoLoss() throws Exception {
    Transformer first = site.transformer();
    populate(site.analyst());
    first.close();
    Path marker;
    try (Stream<Path> files = Files.walk(site.stateDirectory())) {
      marker = files.filter(each -> each.endsWith("zeph-records")).findAny().get().resolve("mark");
    }
    Files.createFile(marker);
    // Retention passes over what was read, and over its transaction markers.
    expire(site.topics.records());

    Transformer second = site.transformer();
    site.analyst().backfill("q", "query", select("beats"), PAST, PAST.plusSeconds(2));
    until(() -> site.read(site.topics.results()).size() == 2);

    assertThat(marker).exists();
    assertThat(second.counters().get("messages_lost")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void outageBeyondRetention_isReported_andEnrolmentsAndErasuresArriveAfterAll(
      boolean controllerToo) throws Exception {
    Transformer first = site.transformer();
    Analyst analyst = site.analyst();
    PrivacyController controller = populate(analyst);
    first.close();
    controller.eraseOwner("home-a");
    site.enrol(controller, "home-e", "home-f");
    expire(site.topics.records());
    if (controllerToo) {
      controller.close();
      // An outage that long outlasts the group's offsets too.
      admin
          .deleteConsumerGroups(List.of(ServerClients.applicationId(site.folder.name())))
          .all()
          .get();
    }

    Transformer second = site.transformer();
    if (controllerToo) {
      until(
          () ->
              site.read(site.topics.requests()).stream()
                  .anyMatch(each -> Resend.FORMAT.matches(each.value())));
      expire(site.topics.requests());
      site.controller();
    }

    until(() -> mentions(site.topics.catalog(), "erasures/", false) && analyst.streamCount() == 5);
    assertThat(second.counters().get("messages_lost")).containsOnlyKeys(site.topics.records());
    assertThat(site.read(site.topics.rejects()))
        .map(OperationsTest::keyOf)
        .containsOnlyOnce("lost");
  }

  @Test
  void topicsOfTheFirstRelease_getSafeProperties_andStayWithTheirApplication() throws Exception {
    site.kafka.put("application.id", site.folder.name() + "-billing");
    site.kafka.put("topic.compression.type", "lz4");
    String rows = site.topics.results() + ".old";
    create(site.topics.records(), Map.of());
    create(site.topics.replies(), Map.of("retention.ms", "259200000"));
    create(site.topics.commands(), Map.of("retention.ms", "-1", "cleanup.policy", "compact"));
    create(site.topics.results(), Map.of("retention.ms", "86400000"));
    create(rows, Map.of());
    for (String topic : List.of(site.topics.catalog(), site.changelog("manager"))) {
      create(topic, Map.of("cleanup.policy", "compact"));
    }
    CatalogEntry schema = new CatalogEntry.SchemaText("Pulse", 1, Site.SCHEMA);
    write(site.topics.catalog(), schema.key(), CatalogEntry.FORMAT.encode(schema));
    write(site.changelog("manager"), "state", null);

    String usual = ServerClients.applicationId(site.folder.name());
    assertThatThrownBy(
            () ->
                Transformer.start(
                    site.config().kafkaProperties(Map.of("application.id", usual)).build()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(site.folder.name() + "-billing");
    site.transformer();

    assertThat(property(site.topics.records(), "retention.ms")).isEqualTo(days(14));
    assertThat(property(site.topics.records(), "message.timestamp.type"))
        .isEqualTo("LogAppendTime");
    assertThat(property(site.topics.commands(), "retention.ms")).isEqualTo(days(14));
    assertThat(property(site.topics.commands(), "cleanup.policy")).isEqualTo("delete");
    assertThat(property(site.topics.replies(), "retention.ms")).isEqualTo(days(3));
    assertThat(property(site.topics.results(), "retention.ms")).isEqualTo(days(1));
    assertThat(property(site.topics.journal(), "retention.ms")).isEqualTo(days(30));
    assertThat(property(rows, "compression.type")).isEqualTo("lz4");
    for (String topic :
        List.of(site.topics.catalog(), site.changelog("manager"), site.changelog("records"))) {
      assertThat(property(topic, "max.compaction.lag.ms")).isEqualTo(days(7));
      assertThat(property(topic, "delete.retention.ms")).isEqualTo(days(30));
    }
  }

  @Test
  void deployment_belongsToItsFirstApplication_howeverAnotherIsNamed() throws Exception {
    String own = site.folder.name() + "-own";
    AtomicReference<Throwable> failure = new AtomicReference<>();
    try (KafkaStreams first = embed(own, failure)) {
      first.start();
      site.analyst().registerSchema("schema", Site.SCHEMA);
    }
    int entries = site.read(site.topics.catalog()).size();

    assertThatThrownBy(site::transformer).hasMessageContaining("application.id " + own);
    assertThatThrownBy(
            () ->
                TransformerTopology.addTo(
                    new StreamsBuilder(),
                    site.config().kafkaProperties(Map.of("application.id", "other")).build()))
        .hasMessageContaining("application.id " + own);
    assertThat(admin.listTopics().names().get()).doesNotContain(site.changelog("manager"));
    try (KafkaStreams late = embed(site.folder.name() + "-late", failure)) {
      late.start();
      until(() -> failure.get() != null);
    }
    assertThat(failure.get()).rootCause().hasMessageContaining("application.id " + own);
    assertThat(site.read(site.topics.catalog())).hasSize(entries);
  }

  @Test
  void deletedResultTopic_holdsUpNoOtherQuery_andLosesNoLaterRow() throws Exception {
    Transformer first = site.transformer();
    Analyst analyst = site.analyst();
    populate(analyst);
    analyst.execute("query", "CREATE STREAM json AS" + select("beats"));
    analyst.execute("query", "CREATE STREAM avro WITH (VALUE_FORMAT='AVRO') AS" + select("steps"));
    String topic = analyst.resultTopic("avro").orElseThrow();
    until(() -> !site.read(topic).isEmpty());

    admin.deleteTopics(List.of(topic)).all().get();
    awaitMoreRows();
    until(() -> !site.read(topic).isEmpty());

    first.close();
    TopicPolicy.REFUSED.add(topic);
    admin.deleteTopics(List.of(topic)).all().get();
    Transformer second = site.transformer();
    awaitMoreRows();
    until(() -> !second.counters().get("rows_delayed").isEmpty());
    analyst.execute("query", "TERMINATE avro");
    awaitMoreRows();
    long delayed = second.counters().get("rows_delayed").get("");
    assertThat(second.obstacle()).isEmpty();
    second.close();

    TopicPolicy.REFUSED.remove(topic);
    site.transformer();
    until(() -> !site.read(topic).isEmpty());
    assertThat(site.read(topic))
        .hasSize((int) delayed)
        .map(row -> new String(row.value(), ISO_8859_1))
        .doesNotHaveDuplicates();
  }

  @Test
  void nothingCommits_readinessFailsAndNamesTheCause() throws Exception {
    Transformer transformer = site.transformer();
    admin.deleteTopics(List.of(site.topics.rejects())).all().get();
    write(site.topics.records(), "garbage", new byte[1]);

    until(() -> !transformer.isReady());
    assertThat(transformer.obstacle().orElseThrow())
        .contains("committed nothing", site.topics.rejects() + " was deleted");

    create(site.topics.rejects(), Map.of());
    until(transformer::isReady);
  }

  @Test
  void serverAndReplay_allowTheSameLongStep() throws Exception {
    site.transformer();
    Site other = site.own(new Site(scratch.resolve("replay"), broker.bootstrapServers()));
    site.own(LocalDeployment.start(other.folder)).registerSchema("schema", Site.SCHEMA);

    List<String> ids =
        admin.listTransactions().all().get().stream()
            .map(TransactionListing::transactionalId)
            .filter(id -> id.startsWith(site.folder.name()) || id.startsWith(other.folder.name()))
            .toList();
    assertThat(admin.describeTransactions(ids).all().get().values())
        .map(TransactionDescription::transactionTimeoutMs)
        .containsExactly(60_000L, 60_000L);
  }

  @Test
  @EnabledIfSystemProperty(named = OldKafka.PROPERTY, matches = ".+")
  void besideOldKafkaJars_producerAndControllerWork_andTheTransformerSaysWhyNot() throws Exception {
    site.transformer();
    Analyst analyst = site.analyst();
    analyst.registerSchema("schema", Site.SCHEMA);
    Path out = scratch.resolve("out");
    Process application = OldKafka.start(site, out);
    try {
      until(() -> analyst.streamCount() == 3 || !application.isAlive());
      until(
          () ->
              site.read(site.changelog("records")).stream()
                      .anyMatch(each -> keyOf(each).matches("(?s)R.*home-c.*"))
                  || !application.isAlive());
      analyst.backfill("q", "query", select("beats"), PAST, PAST.plusSeconds(2));
      until(() -> site.read(site.topics.results()).size() == 2 || !application.isAlive());
      application.getOutputStream().close();
      assertThat(application.waitFor()).as(Files.readString(out)).isZero();
    } finally {
      application.destroyForcibly();
    }

    assertThat(site.read(site.topics.results()))
        .allMatch(row -> new String(row.value(), ISO_8859_1).contains("\"total\":3"));
    assertThat(Files.readString(out))
        .contains("the transformer needs kafka-clients 4.4 or later, but the class path has 3.9")
        .doesNotContain("Error");
  }

  private static String keyOf(ConsumerRecord<byte[], byte[]> record) {
    return new String(record.key(), ISO_8859_1);
  }

  private PrivacyController populate(Analyst analyst) {
    analyst.registerSchema("schema", Site.SCHEMA);
    PrivacyController controller = site.controller();
    site.enrol(controller, "home-a", "home-b", "home-c", "home-d");
    until(() -> analyst.streamCount() == 4 && site.read(site.changelog("records")).size() > 8);
    return controller;
  }

  /** As an application does that sets its id after it has taken Zeph's properties. */
  private KafkaStreams embed(String id, AtomicReference<Throwable> failure) {
    StreamsBuilder builder = new StreamsBuilder();
    Properties properties =
        TransformerTopology.addTo(builder, site.config().build()).streamsProperties();
    properties.put("application.id", id);
    KafkaStreams streams = new KafkaStreams(builder.build(), properties);
    streams.setUncaughtExceptionHandler(
        thrown -> {
          failure.set(thrown);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    return streams;
  }

  private void awaitMoreRows() {
    int before = site.read(site.topics.results()).size();
    until(() -> site.read(site.topics.results()).size() >= before + 3);
  }

  private boolean mentions(String topic, String text, boolean evenInATombstone) {
    for (ConsumerRecord<byte[], byte[]> record : site.read(topic)) {
      if ((evenInATombstone || record.value() != null) && keyOf(record).contains(text)) {
        return true;
      }
    }
    return false;
  }

  private static void expire(String topic) throws Exception {
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
        .all()
        .get();
  }

  private static void create(String topic, Map<String, String> config) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(config))).all().get();
  }

  private static void write(String topic, String key, byte[] value) throws Exception {
    producer.send(new ProducerRecord<>(topic, 0, key, value)).get();
  }

  private static String property(String topic, String key) throws Exception {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
    return config.get(key).value();
  }

  private static String days(int count) {
    return Long.toString(Duration.ofDays(count).toMillis());
  }

  private static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
    return to;
  }
}
