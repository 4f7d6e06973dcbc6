package io.zeph.tests.broker;

import static org.awaitility.Awaitility.await;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.TransformerConfig;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.message.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/** A deployment of one partition on a shared broker, whose parts a test starts and stops. */
final class Site implements AutoCloseable {
  static final Instant PAST = Instant.parse("2024-01-01T00:00:00Z");
  static final String SCHEMA =
      """
      name: Pulse
      tick: 1s
      maxEventsPerTick: 1
      idle: absent
      streamAttributes:
        - {name: beats, type: integer, min: 0, max: 1000}
        - {name: steps, type: integer, min: 0, max: 1000}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1s]}
      """;
  static final String POLICY =
      """
      privacyPolicy:
        beats: {option: aggr, clients: 3, window: 1s}
        steps: {option: aggr, clients: 3, window: 1s}
      """;

  final DeploymentFolder folder;
  final Topics topics;
  final Map<String, Object> kafka = new HashMap<>();
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  Site(Path path, String servers) {
    this(DeploymentFolder.create(path, "service", servers));
  }

  Site(DeploymentFolder folder) {
    this.folder = folder;
    topics = new Topics(folder.name());
    kafka.put("bootstrap.servers", folder.bootstrapServers());
  }

  static String select(String attribute) {
    return " SELECT SUM(%s) AS total FROM Pulse WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 1 SECOND)"
        .formatted(attribute);
  }

  static void until(Callable<Boolean> condition) {
    await().pollInSameThread().atMost(Duration.ofSeconds(100)).until(condition);
  }

  Path stateDirectory() {
    return folder.path().resolve("transformer");
  }

  String changelog(String store) {
    return ServerClients.applicationId(folder.name(), kafka) + "-zeph-" + store + "-changelog";
  }

  TransformerConfig.Builder config() {
    return TransformerConfig.builder()
        .kafkaProperties(kafka)
        .deployment(folder.name())
        .identity(folder.serviceKey(), folder.serviceCertificate())
        .issuerCertificate(folder.issuerCertificate())
        .stateDirectory(stateDirectory())
        .partitions(1);
  }

  Transformer transformer() {
    Transformer transformer = own(Transformer.start(config().build()));
    until(
        () -> {
          if (transformer.failure().isPresent()) {
            throw transformer.failure().get();
          }
          return transformer.isReady();
        });
    return transformer;
  }

  Analyst analyst() {
    return own(Analyst.connect(config().build()));
  }

  PrivacyController controller() {
    PrivacyController controller = own(PrivacyController.open(controllerConfig().build()));
    controller.registerSchema("schema", SCHEMA);
    return controller;
  }

  ControllerConfig.Builder controllerConfig() {
    return ControllerConfig.builder()
        .kafkaProperties(kafka)
        .deployment(folder.name())
        .dataDirectory(folder.path().resolve("controller"))
        .issuerCertificate(folder.issuerCertificate())
        .serviceCertificate(folder.serviceCertificate())
        .brokerTimeout(Duration.ofMinutes(1));
  }

  /** Each owner has one stream of the same name, which reads 1 in the first two seconds. */
  void enrol(PrivacyController controller, String... owners) {
    controller.installCertificates(folder.certify(controller.createOwners(List.of(owners))));
    PolicyText policy = PolicyText.of("policy", POLICY).withBackfill();
    try (ProducerGroup group =
        ZephProducer.builder(folder.path().resolve("devices"))
            .bootstrapServers(folder.bootstrapServers())
            .eventTime()
            .openGroup()) {
      for (String owner : owners) {
        List<Enrolment> one = List.of(Enrolment.of(owner, owner, "Pulse").withPolicy(policy));
        ZephProducer device = group.open(controller.enrolAll(one).get(owner));
        device.send(PAST, Map.of("beats", 1, "steps", 1));
        device.send(PAST.plusSeconds(1), Map.of("beats", 1, "steps", 1));
        device.advanceTo(PAST.plusSeconds(2));
      }
      group.flush().join();
    }
  }

  /** All that is committed in a topic's one partition. */
  List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            ServerClients.reader(kafka),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      if (!consumer.partitionsFor(topic).isEmpty()) {
        TopicPartition only = new TopicPartition(topic, 0);
        consumer.assign(List.of(only));
        long end = consumer.endOffsets(List.of(only)).get(only);
        while (consumer.position(only) < end) {
          consumer.poll(Duration.ofMillis(50)).forEach(records::add);
        }
      }
      return records;
    }
  }

  <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  @Override
  public void close() {
    parts.forEach(part -> Utils.closeQuietly(part, "a part of the deployment"));
  }
}
