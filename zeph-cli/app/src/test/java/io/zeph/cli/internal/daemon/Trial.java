package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static io.zeph.cli.internal.daemon.Ran.zeph;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.SelfSigned;
import io.zeph.cli.internal.server.ServerCommand;
import io.zeph.cli.internal.server.ServerSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * A server and a controller on the sample configurations. Their broker demands SASL/SCRAM over TLS,
 * and gives each role exactly the ACLs that {@code zeph topics acls} prints.
 */
final class Trial implements AutoCloseable {
  static final Path EXAMPLE = Path.of("../../examples/live-meter");
  private static final List<String> USERS =
      List.of("transformer", "controller", "trustee", "producer", "reader", "consumer");

  private final Path folder;
  private final Daemon parts = new Daemon();
  private Path brokerCertificate;
  private EmbeddedBroker broker;
  private String serverUrl;
  private String controllerUrl;

  Trial(Path folder) {
    this.folder = folder;
  }

  void start() throws Exception {
    startBroker();
    for (String name : List.of("server.yaml", "controller.yaml")) {
      Files.copy(Path.of("../../deploy/config", name), file(name));
    }
    Files.writeString(
        file("admin.yaml"),
        "partitions: 2\nrequestPartitions: 7\nkafka: {bootstrap.servers: '"
            + broker.bootstrapServers()
            + "'}");
    zeph("topics", "create", "--config", file("admin.yaml")).succeeded();
    grantPrintedAcls();

    zeph("issuer", "create", "--dir", file("issuer"), "--name", "Trial").succeeded();
    zeph("key", "create", file("server/service.key")).succeeded();
    certificate(
            "service",
            "stats",
            zeph(
                "key",
                "request",
                "--role",
                "service",
                "--name",
                "stats",
                file("server/service.key")))
        .into(file("service.crt"));
    for (String daemon : List.of("server", "controller")) {
      for (ApiRole role : ApiRole.values()) {
        token(daemon, role.toString(), "--role", role);
      }
    }
    serverUrl = addServer();
    controllerUrl =
        ControllerDaemon.start(parts.open(Daemon::new), settings("controller", "controller")).url();

    on("server", "admin", "sql", "--register", EXAMPLE.resolve("schema.yaml")).succeeded();
    on("controller", "admin", "controller", "register", EXAMPLE.resolve("schema.yaml")).succeeded();
  }

  Path file(String name) {
    return folder.resolve(name);
  }

  String url(String daemon) {
    return daemon.equals("server") ? serverUrl : controllerUrl;
  }

  /** Runs a client command with the token of that name. */
  Ran on(String daemon, String token, Object... args) {
    Stream<Object> endpoint =
        Stream.of("--url", url(daemon), "--token-file", tokenFile(daemon, token));
    return zeph(Stream.concat(Arrays.stream(args), endpoint).toArray());
  }

  ApiClient client(String daemon, String token) {
    return new ApiClient(
        url(daemon),
        token == null ? null : SmallFiles.read(tokenFile(daemon, token)).strip(),
        null);
  }

  /** Adds an owner with a token of the same name, and the stream {@code OWNER-meter}. */
  void addOwner(String owner, String schema) {
    Path certificate =
        certificate("owner", owner, on("controller", "admin", "owner", "create", owner))
            .into(file(owner + ".crt"));
    token("controller", owner, "--owner", owner);
    on("controller", owner, "owner", "certify", owner, certificate).succeeded();
    on(
            "controller",
            owner,
            "stream",
            "enrol",
            owner,
            owner + "-meter",
            "--schema",
            schema,
            "--out",
            file(owner + ".credentials"))
        .succeeded();
  }

  Map<String, String> kafka(String user) {
    return kafka(user, user + "-password");
  }

  Map<String, String> kafka(String user, String password) {
    return Map.of(
        "bootstrap.servers",
        broker.bootstrapServers("SASL_SSL"),
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "SCRAM-SHA-512",
        "ssl.truststore.type",
        "PEM",
        "ssl.truststore.location",
        brokerCertificate.toString(),
        "sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(user, password));
  }

  /** A sample configuration with other Kafka properties and another data folder. */
  Path configWith(String daemon, Map<String, String> kafka) {
    String name = "other-" + UUID.randomUUID();
    String sample =
        SmallFiles.read(file(daemon + ".yaml"))
            .replaceAll("dataDir: .*", "dataDir: " + name)
            .replaceAll("port: .*", "port: 0");
    Path config = file(name + ".yaml");
    SmallFiles.create(
        config,
        sample.replaceAll("(?s)kafka:.*", "") + "kafka: " + ApiJson.write(kafka),
        SmallFiles.Readers.OWNER);
    return config;
  }

  /** Starts one more instance of the server, and returns its URL once it is ready. */
  String addServer() {
    String url =
        ServerCommand.start(parts.open(Daemon::new), settings("server", "transformer")).url();
    zeph("health", "--url", url, "--wait", 120).succeeded();
    return url;
  }

  @Override
  public void close() {
    parts.close();
  }

  private Settings settings(String daemon, String user) {
    return Settings.load(
        configWith(daemon, kafka(user)),
        "UNUSED",
        Map.of(),
        daemon.equals("server") ? ServerSettings.KEYS : ControllerSettings.KEYS);
  }

  private Ran certificate(String role, String name, Ran request) {
    return zeph(
        "issuer",
        "issue",
        "--dir",
        file("issuer"),
        "--role",
        role,
        "--name",
        name,
        request.into(file(name + ".csr")));
  }

  private void token(String daemon, String name, String option, Object value) {
    zeph("token", "create", "--file", file(daemon + "/tokens.json"), "--name", name, option, value)
        .into(tokenFile(daemon, name));
  }

  private Path tokenFile(String daemon, String name) {
    return file(daemon + "/" + name + ".token");
  }

  private void startBroker() throws Exception {
    HttpSettings.Certified tls = SelfSigned.write(folder, "broker");
    brokerCertificate = tls.certificate();
    Map<String, String> settings =
        Map.of(
            "listeners", "SASL_SSL://127.0.0.1:0",
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "sasl.enabled.mechanisms", "SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "ssl.keystore.type", "PEM",
            "ssl.keystore.key", Files.readString(tls.key()),
            "ssl.keystore.certificate.chain", Files.readString(tls.certificate()));
    Map<String, String> passwords =
        USERS.stream().collect(Collectors.toMap(user -> user, user -> user + "-password"));
    broker = parts.open(() -> EmbeddedBroker.start(file("kafka"), settings, passwords));
  }

  private void grantPrintedAcls() throws Exception {
    List<AclBinding> acls =
        zeph("topics", "acls", "--format", "jsonl")
            .succeeded()
            .lines()
            .map(line -> binding(ApiJson.read(line, JsonNode.class)))
            .toList();
    try (Admin admin =
        Admin.create(Map.<String, Object>of("bootstrap.servers", broker.bootstrapServers()))) {
      admin.createAcls(acls).all().get();
      await()
          .until(
              () -> admin.describeAcls(AclBindingFilter.ANY).values().get().size() >= acls.size());
    }
  }

  private static AclBinding binding(JsonNode acl) {
    return new AclBinding(
        new ResourcePattern(
            ResourceType.fromString(acl.get("resource_type").asText()),
            acl.get("name").asText(),
            PatternType.fromString(acl.get("pattern").asText().toUpperCase(Locale.ROOT))),
        new AccessControlEntry(
            "User:" + acl.get("role").asText(),
            "*",
            AclOperation.fromString(acl.get("operation").asText()),
            AclPermissionType.ALLOW));
  }
}
