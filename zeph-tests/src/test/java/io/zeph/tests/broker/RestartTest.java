package io.zeph.tests.broker;

import static io.zeph.tests.broker.Site.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.internal.kafka.ServerClients;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Instances that stop, return and lose their disks. No timeout ends while a test runs. */
@Timeout(240)
class RestartTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final List<String> HOMES = List.of("a", "b", "c");
  private static final int LONG_MILLIS = 600_000;
  private static final int WINDOWS = 200;

  @TempDir Path scratch;
  private Site site;
  private Admin admin;
  private String group;

  @BeforeEach
  void createSite() {
    site = new Site(scratch.resolve("site"), BROKER.servers());
    admin = site.own(Admin.create(site.kafka));
    group = ServerClients.applicationId(site.folder.name());
    site.kafka.put("main.consumer.session.timeout.ms", LONG_MILLIS);
  }

  @AfterEach
  void closeSite() {
    site.close();
  }

  @Test
  void rollingRestartOfTwo_copiesNoState_andLosesNoRow() throws Exception {
    Map<String, Transformer> running = startTwo();
    Analyst analyst = site.analyst();
    analyst.registerSchema("schema", Site.SCHEMA);
    enrolAndUpload();
    int stored = HOMES.size() * WINDOWS;
    // The standby has copied them, which also shows that the metric counts.
    until(() -> analyst.streamCount() == HOMES.size() && restoredRecords() >= stored);
    analyst.backfill("q", "query", Site.select("beats"), Site.PAST, Site.PAST.plusSeconds(WINDOWS));

    for (String name : List.of("one", "two")) {
      running.remove(name).close();
      long before = restoredRecords();
      until(() -> members().size() == 1 && isSettled(running));
      running.put(name, start(null, name));
      until(() -> membersWithTasks() == 2 && isSettled(running));

      assertThat(restoredRecords() - before).isLessThan(stored / 2);
    }

    until(() -> !analyst.isRunning("q"));
    Map<Long, Long> totals = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : site.read(site.topics.results())) {
      JsonNode row = new ObjectMapper().readTree(new String(record.value(), UTF_8));
      long second =
          Instant.parse(row.get("window_start").asText()).getEpochSecond()
              - Site.PAST.getEpochSecond();
      assertThat(totals.put(second, row.path("total").asLong(-1))).as("an earlier row").isNull();
    }
    assertThat(totals)
        .hasSize(WINDOWS)
        .allSatisfy((second, total) -> assertThat(total).isEqualTo(HOMES.size() * second));
  }

  @Test
  void instanceWhoseStateOthersLack_keepsItsTasksOverARestart_andItsPlaceOverAWipe()
      throws Exception {
    site.kafka.put("num.standby.replicas", 0);
    Map<String, Transformer> running = startTwo();
    Map<String, Set<TopicPartition>> before = members();

    running.remove("one").close();
    assertThat(members()).isEqualTo(before);
    running.put("one", start(null, "one"));
    until(() -> isSettled(running));
    assertThat(members()).isEqualTo(before);

    running.remove("one").close();
    Utils.delete(scratch.resolve("one").toFile());
    running.put("one", start(null, "one"));
    until(() -> isSettled(running));
    assertThat(members().keySet()).hasSize(2).filteredOn(before::containsKey).hasSize(1);
  }

  @Test
  void derivedQueries_launchedBesideTheirSource_giveRowsAfterARestart() throws Exception {
    Transformer first = site.transformer();
    Analyst analyst = site.analyst();
    analyst.registerSchema("schema", Site.SCHEMA);
    PrivacyController controller = site.controller();
    controller.installCertificates(site.folder.certify(controller.createOwners(HOMES)));
    PolicyText policy = PolicyText.of("policy", Site.POLICY).withBackfill();
    ProducerGroup group =
        site.own(
            ZephProducer.builder(scratch.resolve("devices"))
                .bootstrapServers(BROKER.servers())
                .eventTime()
                .openGroup());
    List<ZephProducer> devices =
        controller
            .enrolAll(
                HOMES.stream().map(id -> Enrolment.of(id, id, "Pulse").withPolicy(policy)).toList())
            .values()
            .stream()
            .map(group::open)
            .toList();
    until(() -> analyst.streamCount() == HOMES.size());
    Instant start = Instant.ofEpochSecond(Instant.now().getEpochSecond() / 4 * 4);
    IntConsumer send =
        second -> {
          for (ZephProducer device : devices) {
            device.send(start.plusSeconds(second), Map.of("beats", second + 1, "steps", 1));
            device.advanceTo(start.plusSeconds(second + 1));
          }
          group.flush().join();
        };
    analyst.execute(
        "script",
        """
        CREATE STREAM q WITH (START_TIME = '%1$s') AS %2$s;
        CREATE STREAM coarse WITH (START_TIME = '%1$s', END_TIME = '%3$s') AS
          SELECT SUM(beats) AS total FROM Pulse WINDOW TUMBLING (SIZE 2 SECONDS);
        CREATE STREAM peak WITH (START_TIME = '%1$s') AS
          SELECT MAX(total) AS total FROM coarse WINDOW TUMBLING (SIZE 4 SECONDS);
        """
            .formatted(start, Site.select("beats"), start.plusSeconds(4)));
    IntStream.range(0, 3).forEach(send);
    until(() -> releasedTotals("q").size() == 3 && releasedTotals("coarse").size() == 1);

    first.close();
    site.transformer();
    send.accept(3);

    until(() -> !releasedTotals("peak").isEmpty());
    assertThat(releasedTotals("coarse")).containsExactly(9L, 21L);
    assertThat(releasedTotals("peak")).containsExactly(21L);
    assertThat(analyst.source("peak").orElseThrow().name()).isEqualTo("coarse");
    assertThat(analyst.execute("script", "DESCRIBE coarse").get(0).rows())
        .contains(List.of("derived from", "q"));
    assertThat(analyst.avroSchema("peak").orElseThrow()).contains("peakRow");
  }

  @Test
  void twoLiveInstancesUnderOneName_bothRunOn() throws Exception {
    Transformer first = start("same", "one");
    until(first::isReady);
    Transformer second = start("same", "two");

    until(() -> membersWithTasks() == 2 && isSettled(Map.of("one", first, "two", second)));
    site.analyst().registerSchema("schema", Site.SCHEMA);
    assertThat(first.failure()).isEmpty();
    assertThat(second.failure()).isEmpty();
  }

  @Test
  void deadInstancesTransaction_isAborted_andAnotherApplicationsIsNot() throws Exception {
    Analyst analyst = site.analyst();
    KafkaProducer<String, String> dead =
        beginTransaction(group + "-" + UUID.randomUUID() + "-1", site.topics.commands());
    KafkaProducer<String, String> other =
        beginTransaction(group + "-other-" + UUID.randomUUID() + "-1", site.topics.rejects());

    site.transformer();
    analyst.registerSchema("schema", Site.SCHEMA);

    assertThatThrownBy(dead::commitTransaction).isInstanceOf(KafkaException.class);
    other.commitTransaction();
  }

  @Test
  void latePeriodBeyondTheRetentionOfRequests_isRefused() {
    var config = site.config().maxLatePeriod(Duration.ofDays(15));
    assertThatThrownBy(config::build).hasMessageContaining("topic.requests.retention.ms");

    config.kafkaProperties(Map.of("topic.retention.ms", Duration.ofDays(15).toMillis())).build();
  }

  private List<Long> releasedTotals(String query) throws IOException {
    List<Long> totals = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : site.read(site.topics.results())) {
      JsonNode row = new ObjectMapper().readTree(record.value());
      if (new String(record.key(), UTF_8).equals(query)
          && row.get("status").asText().equals("released")) {
        totals.add(row.get("total").asLong());
      }
    }
    return totals;
  }

  private Map<String, Transformer> startTwo() {
    Map<String, Transformer> running =
        new HashMap<>(Map.of("one", start(null, "one"), "two", start(null, "two")));
    until(() -> isSettled(running) && membersWithTasks() == 2);
    return running;
  }

  private Transformer start(String name, String directory) {
    var config = site.config().stateDirectory(scratch.resolve(directory));
    return site.own(Transformer.start((name == null ? config : config.instanceId(name)).build()));
  }

  private boolean isSettled(Map<String, Transformer> running) throws Exception {
    return running.values().stream().allMatch(Transformer::isReady)
        && describe().groupState() == GroupState.STABLE;
  }

  private ConsumerGroupDescription describe() throws Exception {
    return admin.describeConsumerGroups(List.of(group)).all().get().get(group);
  }

  private Map<String, Set<TopicPartition>> members() throws Exception {
    return describe().members().stream()
        .collect(
            Collectors.toMap(
                member -> member.groupInstanceId().orElseThrow(),
                member -> member.assignment().topicPartitions()));
  }

  private long membersWithTasks() throws Exception {
    return members().values().stream().filter(partitions -> !partitions.isEmpty()).count();
  }

  /** What the running instances have read from the changelog of the ciphertexts. */
  private long restoredRecords() throws Exception {
    MBeanServer metrics = ManagementFactory.getPlatformMBeanServer();
    String pattern =
        "kafka.consumer:type=consumer-fetch-manager-metrics,topic=%s,client-id=*restore*";
    long count = 0;
    for (ObjectName name :
        metrics.queryNames(new ObjectName(pattern.formatted(site.changelog("records"))), null)) {
      count += ((Number) metrics.getAttribute(name, "records-consumed-total")).longValue();
    }
    return count;
  }

  /** Each home's reading is the number of its second. */
  private void enrolAndUpload() {
    PrivacyController controller = site.controller();
    controller.installCertificates(site.folder.certify(controller.createOwners(HOMES)));
    PolicyText policy = PolicyText.of("policy", Site.POLICY).withBackfill();
    ProducerGroup devices =
        site.own(
            ZephProducer.builder(scratch.resolve("devices"))
                .bootstrapServers(BROKER.servers())
                .eventTime()
                .openGroup());
    List<Enrolment> streams =
        HOMES.stream().map(id -> Enrolment.of(id, id, "Pulse").withPolicy(policy)).toList();
    for (String credentials : controller.enrolAll(streams).values()) {
      ZephProducer device = devices.open(credentials);
      for (int second = 0; second < WINDOWS; second++) {
        device.send(Site.PAST.plusSeconds(second), Map.of("beats", second, "steps", 1));
      }
      device.advanceTo(Site.PAST.plusSeconds(WINDOWS));
    }
    devices.flush().join();
  }

  private KafkaProducer<String, String> beginTransaction(String id, String topic) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", BROKER.servers(),
            "transactional.id", id,
            "transaction.timeout.ms", LONG_MILLIS);
    KafkaProducer<String, String> producer =
        site.own(new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer()));
    producer.initTransactions();
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, "never committed")).get();
    return producer;
  }
}
