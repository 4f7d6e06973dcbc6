package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zeph.cli.Main;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.PrivacyController;
import io.zeph.server.Analyst;
import io.zeph.server.TransformerConfig;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/**
 * A deployment of separate processes under a {@link Workload}: brokers, {@code zeph server}, {@code
 * zeph controller} and meters. The second server is not started.
 */
final class Rig implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(3);
  private static final int HOSTS = 2;

  final List<Jvm> brokers = new ArrayList<>();
  final List<Jvm> servers = new ArrayList<>();
  final List<Jvm> controllers = new ArrayList<>();
  final List<Jvm> meters = new ArrayList<>();
  final Path folder;
  final Workload workload;

  private final Readings readings = new Readings();
  private final Map<Query, Witness> witnesses = new EnumMap<>(Query.class);
  private final Thread reaper = new Thread(() -> processes().forEach(Jvm::kill));
  private final List<String> daemonOptions;
  private DeploymentFolder identities;
  private Map<String, Object> kafka;
  private String privateStream;

  Rig(Path folder, Workload workload, List<String> daemonOptions) {
    this.folder = folder;
    this.workload = workload;
    this.daemonOptions = daemonOptions;
    workload.queries().forEach(query -> witnesses.put(query, new Witness(query, readings)));
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** A rig in an emptied folder under {@code target}, where its logs stay. */
  static Rig inTarget(String name, Workload workload) throws IOException {
    Path folder = Path.of("target", name).toAbsolutePath();
    Utils.delete(folder.toFile());
    return new Rig(Files.createDirectories(folder), workload, List.of("-Xmx192m"));
  }

  /** Returns once a window has had all streams. The settings are lines of the daemons' YAML. */
  void start(int brokerCount, String serverSettings, String controllerSettings) throws IOException {
    Broker.Cluster cluster = Broker.cluster(folder, brokerCount);
    brokers.addAll(cluster.nodes());
    brokers.forEach(Jvm::start);
    kafka = Map.of("bootstrap.servers", cluster.servers());
    identities =
        DeploymentFolder.create(folder.resolve("identities"), "service", cluster.servers());
    new TokenFile(folder.resolve("tokens.json"))
        .create(new Caller("admin", Set.of(ApiRole.ADMIN), null), new SecureRandom());
    for (String name : List.of("server-0", "server-1")) {
      servers.add(
          daemon(
              "server",
              name,
              ", key: identities/service.key",
              serverSettings + "\ninstance: " + name));
    }
    try (Admin admin = Admin.create(kafka)) {
      await()
          .atMost(TIMEOUT)
          .ignoreExceptions()
          .until(() -> admin.describeCluster().nodes().get().size() == brokerCount);
      servers.get(0).start();
      await()
          .atMost(TIMEOUT)
          .until(() -> admin.listTopics().names().get().contains(topics().rejects()));
    }
    for (int host = 0; host < HOSTS; host++) {
      addHost(host, controllerSettings);
    }
    witnesses.values().forEach(witness -> witness.follow(kafka, topics()));
    await().atMost(TIMEOUT).until(() -> readings.streamsThatDelivered() == Workload.STREAMS);
    launch();
    awaitFullWindow();
  }

  Topics topics() {
    return new Topics(identities.name());
  }

  Map<String, Object> kafka() {
    return kafka;
  }

  /** The credentials of an enrolled stream that is in no query and has no meter. */
  String privateStream() {
    return privateStream;
  }

  Witness witness(Query query) {
    return witnesses.get(query);
  }

  /** While this file exists, a host's meters go on reading and cannot send. */
  Path offlineMarker(int host) {
    return folder.resolve("meters-" + host + ".offline");
  }

  /** One of the first server's metrics for a query, by its name after {@code zeph_query_}. */
  double metric(String name, Query query) throws IOException {
    String series = "zeph_query_%s{query=\"%s\"} ".formatted(name, query.id());
    try (InputStream in = URI.create(servers.get(0).address() + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.startsWith(series))
          .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
          .findFirst()
          .orElseThrow(() -> new IOException("the server has no " + series));
    }
  }

  /**
   * Waits until a window that starts after this call has had every reading in the plain query, and
   * returns its start.
   */
  long awaitFullWindow() {
    long now = System.currentTimeMillis();
    return await("a window with all streams; the logs are in " + folder)
        .atMost(TIMEOUT)
        .until(
            () ->
                witness(Query.PLAIN).rowsFrom(now).stream()
                    .filter(Witness.Seen::isFull)
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow()
        .windowStart();
  }

  /** Waits until each window from one start to another has a latest row that passes a test. */
  void awaitRows(Query query, long first, long last, Predicate<Witness.Seen> test) {
    await("the rows of every window; the logs are in " + folder)
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(() -> assertThat(witness(query).shortfalls(first, last, test)).isEmpty());
  }

  /** Prints what each query has written for the windows from a start. */
  void report(String title, long first) {
    System.out.println(title);
    witnesses.forEach(
        (query, witness) -> {
          List<Witness.Seen> rows = witness.rowsFrom(first);
          LongSummaryStatistics delays =
              rows.stream()
                  .filter(Witness.Seen::isReleased)
                  .mapToLong(Witness.Seen::delay)
                  .summaryStatistics();
          System.out.printf(
              "  %s: %d windows; %d rows with every reading, %d with fewer, %d withheld;"
                  + " delay %.1f s on average, %.1f s at most%n",
              query.id(),
              rows.stream().map(Witness.Seen::windowStart).distinct().count(),
              rows.stream().filter(Witness.Seen::isFull).count(),
              rows.stream().filter(seen -> seen.isReleased() && !seen.isFull()).count(),
              rows.size() - delays.getCount(),
              delays.getAverage() / 1e3,
              Math.max(0, delays.getMax()) / 1e3);
        });
  }

  /** Holds every row against the plaintext, and looks for a controller that answered twice. */
  void verify() {
    witnesses.values().forEach(Witness::verify);
    Map<List<Object>, Set<Token>> tokens = new HashMap<>();
    read(
        topics().replies(),
        record -> {
          if (Token.FORMAT.matches(record.value())) {
            Token token = Token.FORMAT.decodeTagged(record.value());
            tokens
                .computeIfAbsent(
                    List.of(token.party(), token.windowStart()), key -> new HashSet<>())
                .add(token);
          }
        });
    assertThat(tokens).isNotEmpty();
    for (Set<Token> ofOneWindow : tokens.values()) {
      assertThat(ofOneWindow)
          .as("an owner's one token for a window of each query")
          .hasSizeLessThanOrEqualTo(witnesses.size())
          .map(Token::plan)
          .doesNotHaveDuplicates();
    }
  }

  /** Shows all that a topic has committed so far. */
  void read(String topic, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            ServerClients.reader(kafka),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(visitor);
      }
    }
  }

  Stream<Jvm> processes() {
    return Stream.of(meters, controllers, servers, brokers).flatMap(List::stream);
  }

  @Override
  public void close() {
    try {
      witnesses.values().forEach(Witness::close);
    } finally {
      processes().forEach(Jvm::kill);
      Runtime.getRuntime().removeShutdownHook(reaper);
    }
  }

  /** Enrols every other stream in a ledger, which a daemon then takes over. */
  private void addHost(int host, String settings) throws IOException {
    String name = "controller-" + host;
    List<String> ids =
        IntStream.range(0, workload.enrolled())
            .filter(i -> i % HOSTS == host)
            .mapToObj(Integer::toString)
            .toList();
    Path credentials = folder.resolve("meters-" + host + ".credentials");
    try (PrivacyController controller =
        PrivacyController.open(
            ControllerConfig.builder()
                .kafkaProperties(kafka)
                .deployment(identities.name())
                .dataDirectory(folder.resolve(name))
                .issuerCertificate(identities.issuerCertificate())
                .serviceCertificate(identities.serviceCertificate())
                .brokerTimeout(TIMEOUT)
                .build())) {
      controller.registerSchema("schema", workload.schema());
      controller.installCertificates(identities.certify(controller.createOwners(ids)));
      privateStream = controller.enrol(Enrolment.of(ids.get(0), "private-" + host, "Meter"));
      PolicyText policy = PolicyText.of("policy", workload.policy());
      Map<String, String> devices =
          new HashMap<>(
              controller.enrolAll(
                  ids.stream()
                      .map(id -> Enrolment.of(id, id, "Meter").withPolicy(policy))
                      .toList()));
      devices.remove(Integer.toString(Workload.DEAD_STREAM));
      Files.write(credentials, devices.values());
    }
    controllers.add(
        daemon(
            "controller",
            name,
            "",
            settings + "\nbrokerTimeout: 1m\nkeyStore: {file: " + name + "/ledger.key}"));
    meters.add(
        new Jvm(
            "meters-" + host,
            folder,
            List.of("-Xmx64m"),
            readings::hear,
            Meters.class,
            identities.bootstrapServers(),
            folder.resolve("meters-" + host),
            credentials,
            workload.name(),
            offlineMarker(host)));
    controllers.get(host).start();
    meters.get(host).start();
  }

  private Jvm daemon(String command, String name, String serviceKey, String settings)
      throws IOException {
    String yaml =
        """
        deployment: %s
        dataDir: %s
        issuer: {certificate: identities/issuer.crt}
        service: {certificate: identities/service.crt%s}
        http: {port: 0, tokens: tokens.json}
        kafka:
          bootstrap.servers: "%s"
          request.timeout.ms: 30000 # lets a daemon start on a busy machine
        %s
        """
            .formatted(
                identities.name(), name, serviceKey, identities.bootstrapServers(), settings);
    Path config = Files.writeString(folder.resolve(name + ".yaml"), yaml);
    return new Jvm(
        name, folder, daemonOptions, line -> {}, Main.class, command, "--config", config);
  }

  private void launch() {
    try (Analyst analyst =
        Analyst.connect(
            TransformerConfig.builder()
                .kafkaProperties(kafka)
                .deployment(identities.name())
                .identity(identities.serviceKey(), identities.serviceCertificate())
                .issuerCertificate(identities.issuerCertificate())
                .build())) {
      await()
          .atMost(TIMEOUT)
          .pollInSameThread()
          .until(() -> analyst.streamCount() == workload.enrolled() + HOSTS);
      analyst.registerSchema("schema", workload.schema());
      workload.queries().forEach(query -> analyst.execute("query", workload.sql(query)));
    }
  }
}
