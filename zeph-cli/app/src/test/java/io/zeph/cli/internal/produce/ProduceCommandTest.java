package io.zeph.cli.internal.produce;

import static io.zeph.cli.internal.daemon.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.daemon.Ran;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.producer.KafkaGateway;
import io.zeph.producer.ProducerBuilder;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SealedCredentials;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The command, the SDK and the gateway, on a real broker. */
@Timeout(120)
class ProduceCommandTest {
  private static final String YAML =
      """
      name: Meter
      tick: 1h
      idle: absent
      maxEventsPerTick: 2
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, outOfRange: clamp, optional: true}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [10], window: [1h]}
      """;
  private static final Schema SCHEMA = SchemaParser.parse("test", YAML);
  private static final String TOPIC = new Topics("zeph").records();
  private static final String FROM = "2024-03-13T00:00:00Z";
  private static final String UNTIL = "2024-03-13T06:00:00Z";
  private static final String SCRAM =
      "org.apache.kafka.common.security.scram.ScramLoginModule required";
  private static final Secret MASTER = Secret.random(32, new SecureRandom());

  private static EmbeddedBroker broker;
  @TempDir Path folder;
  private String stream;
  private Path credentials;

  @BeforeAll
  static void startBroker(@TempDir Path data) throws Exception {
    broker =
        EmbeddedBroker.start(
            data,
            Map.of(
                "listeners",
                "SASL_PLAINTEXT://127.0.0.1:0",
                "auto.create.topics.enable",
                "true",
                "sasl.enabled.mechanisms",
                "SCRAM-SHA-256",
                "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config",
                SCRAM + ";"),
            Map.of("device", "right-secret"));
    try (Admin admin = Admin.create(plainClient())) {
      admin.createTopics(List.of(new NewTopic(TOPIC, 2, (short) 1))).all().get();
    }
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void enrol(TestInfo test) throws IOException {
    stream = "meter-" + test.getDisplayName().hashCode();
    credentials = Files.writeString(folder.resolve("credentials"), credentials("zeph"));
  }

  @Test
  void produce_sealedCredentials_openOnlyForTheirDeviceAndFromItsOwner() throws IOException {
    SecureRandom random = new SecureRandom();
    Instant now = Instant.now();
    Issuer issuer = Issuer.create("issuer", now, now.plusSeconds(60), random);
    Path pinned =
        Files.writeString(
            folder.resolve("issuer.crt"), Pem.encodeCertificate(issuer.certificate()));
    Path key = folder.resolve("device.key");
    PublicKeys device = PrivateKeys.fromSeed(KeyFile.create(key, random)).publicKeys();
    PrivateKeys owner = PrivateKeys.generate(random);
    PrivateKeys stranger = PrivateKeys.generate(random);
    // Long expired, as it will be on a device that has run for years.
    BiFunction<Issuer, Role, Identity> certify =
        (by, role) ->
            Trust.parseUnverified(
                by.issue(role, "ada", owner.publicKeys(), Instant.EPOCH, Instant.EPOCH));
    Identity ada = certify.apply(issuer, Role.OWNER);
    Credentials plain = Credentials.fromText(credentials("zeph"));
    String reading = "time,kwh\n2024-03-13T01:10:00Z,1.5\n";
    BiFunction<String, String, Ran> produce =
        (text, name) -> {
          SmallFiles.replace(credentials, text, SmallFiles.Readers.OWNER);
          try {
            return upload(
                reading,
                "--from",
                FROM,
                "--until",
                UNTIL,
                "--device-key",
                key.toString(),
                "--issuer",
                pinned.toString(),
                "--owner",
                name);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    String sealed = SealedCredentials.seal(plain, ada, owner::sign, device, random).toText();

    for (SealedCredentials forged :
        List.of(
            SealedCredentials.seal(plain, ada, stranger::sign, device, random),
            SealedCredentials.seal(
                plain, certify.apply(issuer, Role.DEVICE), owner::sign, device, random),
            SealedCredentials.seal(
                plain,
                certify.apply(Issuer.create("issuer", now, now, random), Role.OWNER),
                owner::sign,
                device,
                random))) {
      produce.apply(forged.toText(), "ada").failed(2, "no owner that this issuer certified");
    }
    produce
        .apply(
            SealedCredentials.seal(plain, ada, owner::sign, stranger.publicKeys(), random).toText(),
            "ada")
        .failed(2, "another device's key");
    produce.apply(plain.toText(), "ada").failed(2, "sealed credentials must start with");
    produce.apply(sealed, "bob").failed(2, "from the owner 'ada', not 'bob'");
    upload(reading).failed(2, "the credentials are sealed");
    produce.apply(sealed, "ada").succeeded();

    assertThat(countAndSum(FROM, UNTIL)).containsExactly(1, 1_500);
  }

  @Test
  void produce_csvThenJsonLines_continuesOneChainThatDecryptsToTheSum() throws IOException {
    String csv =
        """
        Export

        Time;KWH;note
        13/03/2024 01:10;1,5;x
        13/03/2024 02:00;NA;
        13/03/2024 03:00;99;
        """;
    assertThat(upload(csv.replace("\n", "\r\n"), "--from", FROM).succeeded())
        .isEqualTo("readings sent: 3, values clamped: 1, rows skipped: 0\n");
    upload("{\"time\": 1710300600, \"kwh\": 0.125}\n", "--until", UNTIL).succeeded();

    assertThat(countAndSum(FROM, UNTIL)).containsExactly(3, 21_625);
  }

  @Test
  void produce_fileHasAFault_namesTheLineAndSendsNothing() throws IOException {
    String good = "time,kwh\n2024-03-13T02:00Z,1\n";
    upload(good + "2024-03-13T03:00Z,12345x\n").failed(2, "input:3: kwh is not a number");
    upload(good + "2024-03-13T01:00Z,1\n").failed(2, "input:3:", "in order of time");
    upload(good + "2024-03-13T02:01Z,1\n2024-03-13T02:02Z,1\n")
        .failed(2, "input:4:", "maxEventsPerTick");
    upload(good + "2099-01-01T00:00Z,1\n").failed(2, "input:3:", "in the future");
    upload(good + "2024-03-13T03:00Z,1,5\n").failed(2, "input:3:", "more cells");
    upload("time,kwh\n01/02/2024 10:00,1\n").failed(2, "input:2:", "--time-format");
    upload("time,power\n2024-03-13T02:00Z,1\n").failed(2, "input:1: no column is named");

    assertThat(folder.resolve("state")).doesNotExist();
  }

  @Test
  void produce_unknownNestedOrBrokenLines_skippedWithoutQuotingThem() throws IOException {
    Ran ran =
        upload(
            """
            {"time": "2024-03-13T01:00Z", "kwh": 1, "pulse": 7654321}
            {"time": "2024-03-13T01:00Z", "kwh": {"value": 7654321}}
            {"time": "2024-03-13T01:00Z", "kwh": 7654321x}
            {"time": "2024-03-13T01:00Z", "kwh": 2}
            {"time": "2024-03-13T07:00Z", "kwh": 4}
            """,
            "--skip-invalid",
            "--from",
            FROM,
            "--until",
            UNTIL);

    assertThat(ran.succeeded()).contains("sent: 1,", "skipped: 4");
    assertThat(ran.err())
        .contains("input:1:", "input:2:", "input:3:", "input:5:")
        .doesNotContain("7654321");
    assertThat(countAndSum(FROM, UNTIL)).containsExactly(1, 2_000);
  }

  @Test
  void produce_stdin_sendsWhileThePipeIsOpen() throws Exception {
    InputStream stdin = System.in;
    CompletableFuture<Ran> ran;
    try (PipedOutputStream pipe = new PipedOutputStream()) {
      System.setIn(new PipedInputStream(pipe));
      ran =
          CompletableFuture.supplyAsync(
              () ->
                  produce(
                      "--bootstrap-server", broker.bootstrapServers(), "--time-column", "time"));
      pipe.write(Bytes.utf8("time,kwh\n" + FROM + ",3\n" + UNTIL + ",4\n").toArray());
      pipe.flush();

      assertThat(countAndSum(FROM, UNTIL)).containsExactly(1, 3_000);
    } finally {
      System.setIn(stdin);
    }
    assertThat(ran.get().succeeded()).contains("sent: 2,");
  }

  @Test
  void produce_scram_passesPropertiesThroughAndNamesAWrongPassword() throws IOException {
    Ran wrong = login("username=device password=\"wrong-secret\";");
    wrong.failed(1, broker.bootstrapServers("SASL_PLAINTEXT"), "refused the user name or password");
    Ran malformed = login("username=device password=my wrongsecret;");
    malformed.failed(2, "sasl.jaas.config is malformed");

    assertThat(wrong.err() + malformed.err()).doesNotContain("secret");
    assertThat(login("username=device password=\"right-secret\";").succeeded())
        .contains("sent: 1,");
  }

  @Test
  void open_brokerIsSilentOrLacksTheTopic_saysWhich() throws IOException {
    ProducerBuilder builder =
        ZephProducer.builder(folder.resolve("state")).kafkaProperty("max.block.ms", 1_500);
    assertThatThrownBy(
            () -> builder.bootstrapServers(broker.bootstrapServers()).open(credentials("other")))
        .hasMessageContaining("has no topic other.records");
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getAllByName("127.0.0.1")[0])) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      builder
          .bootstrapServers(address)
          .kafkaProperty("max.block.ms", 200)
          .closeTimeout(Duration.ZERO);
      assertThatThrownBy(() -> builder.open(credentials("zeph")))
          .hasMessageStartingWith("cannot reach the Kafka broker at " + address);
      try (ZephProducer offline = builder.startOffline().eventTime().open(credentials("zeph"))) {
        offline.send(Instant.parse(FROM), Map.of("kwh", 5));
      }
    }
    upload("", "--until", UNTIL).succeeded();

    assertThat(countAndSum(FROM, UNTIL)).containsExactly(1, 5_000);
  }

  @Test
  void deviceThatStartsBeforeTheServer_createsNoTopic_andDeliversOnceItIsThere() throws Exception {
    String topic = new Topics("early").records();
    ProducerBuilder builder =
        ZephProducer.builder(folder.resolve("state"))
            .bootstrapServers(broker.bootstrapServers())
            .kafkaProperty("max.block.ms", 1_000)
            .eventTime();
    assertThatThrownBy(() -> builder.open(credentials("early"))).isInstanceOf(ZephException.class);

    try (Admin admin = Admin.create(plainClient());
        ZephProducer device = builder.startOffline().open(credentials("early"))) {
      device.send(Instant.parse(FROM), Map.of("kwh", 5));
      CompletableFuture<Void> delivery = device.flush();
      await().until(() -> device.failure().isPresent());
      assertThat(device.failure().orElseThrow()).hasMessageContaining("has no topic " + topic);
      assertThat(admin.listTopics().names().get()).doesNotContain(topic);

      admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all().get();

      delivery.get();
    }
  }

  @Test
  void gateway_withoutAKey_forwardsADevicesBytes() {
    try (KafkaGateway gateway = KafkaGateway.open("zeph", plainClient());
        ZephProducer device =
            ZephProducer.builder(folder.resolve("state"))
                .transport((deployment, id, record) -> gateway.forward(record))
                .eventTime()
                .open(credentials("zeph"))) {
      device.send(Instant.parse(FROM), Map.of("kwh", 0.5));
      device.advanceTo(Instant.parse(UNTIL));
    }

    assertThat(countAndSum(FROM, UNTIL)).containsExactly(1, 500);
  }

  @Test
  void produce_withASensorKey_sendsEachWholeBatch() throws IOException {
    assumeTrue(Program.isAvailable());
    String yaml =
        YAML.replace("maxEventsPerTick: 2", "maxEventsPerTick: 1")
            + """
              - {name: billing, option: proved, function: used, window: [3h]}
            functions: [{name: used, reads: [kwh], source: "output used = sum(kwh)"}]
            """;
    // Its own topic, since the other tests expect only records.
    try (Admin admin = Admin.create(plainClient())) {
      admin
          .createTopics(List.of(new NewTopic("signed.records", 1, (short) 1)))
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
    Files.writeString(
        credentials,
        new Credentials("signed", "m", 0, 0, MASTER, yaml, List.of(), false, null, true).toText());
    Path issuer = folder.resolve("issuer");
    Path key = folder.resolve("sensor.key");
    Ran.zeph("issuer", "create", "--dir", issuer, "--name", "test").succeeded();
    Ran.zeph("key", "create", key).succeeded();
    Path request =
        Ran.zeph("key", "request", "--role", "sensor", "--name", "m", key)
            .into(folder.resolve("m.csr"));
    Path certificate =
        Ran.zeph("issuer", "issue", "--dir", issuer, "--role", "sensor", "--name", "m", request)
            .into(folder.resolve("m.crt"));
    String csv = "time,kwh\n2024-03-13T01:00Z,1\n2024-03-13T05:00Z,2\n";

    upload(csv, "--sensor-key", key).failed(2, "--sensor-certificate");
    upload(csv, "--sensor-key", key, "--sensor-certificate", request)
        .failed(2, "m.csr: cannot read the sensor's certificate");
    upload(csv, "--sensor-key", key, "--sensor-certificate", certificate, "--until", UNTIL)
        .succeeded();

    List<String> present = new ArrayList<>();
    try (TopicReader reader = TopicReader.fromStart(plainClient(), "signed.records")) {
      while (!reader.isAtEnd()) {
        reader.poll("m").stream()
            .flatMap(bytes -> SensorBatch.FORMAT.tryDecodeTagged(bytes).stream())
            .forEach(
                batch ->
                    present.add(
                        batch
                            .batch()
                            .signed()
                            .header()
                            .orElseThrow()
                            .parts()
                            .get(0)
                            .presentTicks()
                            .toString()));
      }
    }
    assertThat(present).containsExactly("{1}", "{2}");
  }

  private Ran upload(String text, Object... options) throws IOException {
    Path input = Files.writeString(folder.resolve("input"), text);
    Stream<Object> common =
        Stream.of(
            "--bootstrap-server",
            broker.bootstrapServers(),
            "--input",
            input,
            "--time-column",
            "time");
    return produce(Stream.concat(common, Stream.of(options)).toArray());
  }

  private Ran login(String jaasOptions) throws IOException {
    String config =
        """
        kafka:
          bootstrap.servers: %s
          security.protocol: SASL_PLAINTEXT
          sasl.mechanism: SCRAM-SHA-256
          sasl.jaas.config: '%s %s'
        """
            .formatted(broker.bootstrapServers("SASL_PLAINTEXT"), SCRAM, jaasOptions);
    return produce(
        "--config", Files.writeString(folder.resolve("config.yaml"), config),
        "--input", Files.writeString(folder.resolve("input"), "kwh\n1\n"));
  }

  private Ran produce(Object... options) {
    Stream<Object> common =
        Stream.of("produce", "--credentials", credentials, "--state-dir", folder.resolve("state"));
    return Ran.zeph(Stream.concat(common, Stream.of(options)).toArray());
  }

  private String credentials(String deployment) {
    return new Credentials(deployment, stream, 0, 0, MASTER, YAML, List.of(), false, null, true)
        .toText();
  }

  /** Reads the stream's records up to a border, and decrypts the first column of their sum. */
  private long[] countAndSum(String from, String until) {
    long lastPosition = 2 * Instant.parse(until).toEpochMilli() / SCHEMA.tickMillis();
    TreeMap<Long, CipherRecord> byHead = new TreeMap<>();
    Map<Node, Words> vectors = new HashMap<>();
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(plainClient(), new StringDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition(TOPIC, 0), new TopicPartition(TOPIC, 1)));
      consumer.seekToBeginning(List.of());
      while (!byHead.containsKey(lastPosition)) {
        for (ConsumerRecord<String, byte[]> message : consumer.poll(Duration.ofMillis(100))) {
          CipherRecord record = CipherRecord.FORMAT.decodeTagged(message.value());
          if (stream.equals(message.key()) && record.head().node().sortKey() <= lastPosition) {
            byHead.putIfAbsent(record.head().node().sortKey(), record);
            vectors.put(record.head().node(), record.values());
          }
        }
      }
    }
    Node open = byHead.firstEntry().getValue().tail().node();
    assertThat(open.tick() * SCHEMA.tickMillis()).isEqualTo(Instant.parse(from).toEpochMilli());
    long[] sum = vectors.values().stream().reduce(Words.EMPTY, Words::plus).array();
    List<ColumnSpec> columns =
        SCHEMA.columns().stream()
            .map(column -> new ColumnSpec(column.definition(), column.width()))
            .toList();
    try (StreamCipher cipher = StreamCipher.create(MASTER, stream, columns, SCHEMA.skipTicks())) {
      cipher.addToken(open, byHead.lastEntry().getValue().head().node(), sum);
    }
    return Arrays.copyOf(sum, 2);
  }

  private static Map<String, Object> plainClient() {
    return Map.of("bootstrap.servers", broker.bootstrapServers());
  }
}
