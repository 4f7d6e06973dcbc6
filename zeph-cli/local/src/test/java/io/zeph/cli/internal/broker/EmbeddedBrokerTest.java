package io.zeph.cli.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class EmbeddedBrokerTest {
  private static final List<NewTopic> TOPIC = List.of(new NewTopic("t", 1, (short) 1));

  @TempDir Path dir;

  @Test
  void start_existingFolder_keepsCommittedRecordsOnly() throws Exception {
    Path data = dir.resolve("with space");
    try (EmbeddedBroker broker = EmbeddedBroker.start(data);
        Admin admin = Admin.create(client(broker.bootstrapServers()))) {
      assertThat(broker.bootstrapServers()).startsWith("127.0.0.1:");
      admin.createTopics(TOPIC).all().get();
      sendOneAbortedAndOneCommitted(broker);

      ConfigResource node = new ConfigResource(ConfigResource.Type.BROKER, "1");
      Config config = admin.describeConfigs(List.of(node)).all().get().get(node);
      assertThat(config.get("log.retention.ms").value()).isEqualTo("-1");
      assertThat(config.get("auto.create.topics.enable").value()).isEqualTo("false");
      assertThatThrownBy(() -> EmbeddedBroker.start(data))
          .isInstanceOf(ZephException.class)
          .hasMessageContaining("is using this folder");
    }
    try (EmbeddedBroker broker = EmbeddedBroker.start(data)) {
      assertThat(firstBatch(broker)).containsExactly("committed");
    }
  }

  @Test
  void start_scramOverTlsWithAuthorizer_checksPasswordAndRights() throws Exception {
    Path keyStore = selfSignedKeyStore();
    Map<String, String> overrides =
        Map.of(
            "listeners", "SASL_SSL://127.0.0.1:0",
            "ssl.keystore.location", keyStore.toString(),
            "ssl.keystore.password", "password",
            "sasl.enabled.mechanisms", "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    try (EmbeddedBroker broker =
            EmbeddedBroker.start(dir.resolve("data"), overrides, Map.of("app", "a,b=c"));
        Admin root = Admin.create(client(broker.bootstrapServers()));
        Admin app = Admin.create(scramClient(broker, keyStore, "a,b=c"));
        Admin stranger = Admin.create(scramClient(broker, keyStore, "wrong"))) {
      assertThatThrownBy(() -> app.createTopics(TOPIC).all().get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      assertThatThrownBy(() -> stranger.listTopics().names().get())
          .hasCauseInstanceOf(SaslAuthenticationException.class);
      assertThat(root.createTopics(TOPIC).numPartitions("t").get()).isEqualTo(1);
    }
  }

  @Test
  void start_fixedPortInUse_namesIt() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String listener = "PLAINTEXT://127.0.0.1:" + taken.getLocalPort();
      assertThatThrownBy(() -> EmbeddedBroker.start(dir, Map.of("listeners", listener)))
          .isInstanceOf(ZephException.class)
          .hasMessageContaining("cannot listen on " + listener);
    }
  }

  @Test
  void start_commaInPath_refused() {
    assertThatThrownBy(() -> EmbeddedBroker.start(dir.resolve("a,b")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("comma");
  }

  private static void sendOneAbortedAndOneCommitted(EmbeddedBroker broker) {
    Map<String, Object> config = client(broker.bootstrapServers());
    config.put("transactional.id", "test");
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      var unused = producer.send(new ProducerRecord<>("t", "aborted"));
      producer.flush();
      producer.abortTransaction();
      producer.beginTransaction();
      unused = producer.send(new ProducerRecord<>("t", "committed"));
      producer.commitTransaction();
    }
  }

  private static List<String> firstBatch(EmbeddedBroker broker) {
    Map<String, Object> config = client(broker.bootstrapServers());
    config.put("group.id", "test");
    config.put("isolation.level", "read_committed");
    config.put("auto.offset.reset", "earliest");
    List<String> values = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("t"));
      while (values.isEmpty()) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
    }
    return values;
  }

  private static Map<String, Object> client(String address) {
    return new HashMap<>(Map.of("bootstrap.servers", address));
  }

  private static Map<String, Object> scramClient(
      EmbeddedBroker broker, Path trustStore, String password) {
    Map<String, Object> config = client(broker.bootstrapServers("SASL_SSL"));
    config.put("security.protocol", "SASL_SSL");
    config.put("ssl.truststore.location", trustStore.toString());
    config.put("ssl.truststore.password", "password");
    config.put("sasl.mechanism", "SCRAM-SHA-512");
    config.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required"
            + " username=\"app\" password=\"%s\";".formatted(password));
    return config;
  }

  private Path selfSignedKeyStore() throws Exception {
    Path file = dir.resolve("broker.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=broker"));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-storepass", "password"));
    command.addAll(List.of("-keystore", file.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return file;
  }
}
