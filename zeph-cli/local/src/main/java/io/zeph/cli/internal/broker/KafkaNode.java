package io.zeph.cli.internal.broker;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.UserScramCredentialRecord;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.ApiMessageAndVersion;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Every use of the broker's internal APIs, which may change with any release of Kafka. */
final class KafkaNode {
  static {
    Exit.setHaltProcedure(KafkaNode::exitInOrder);
    Exit.setExitProcedure(KafkaNode::exitInOrder);
  }

  private final KafkaRaftServer server;

  private KafkaNode(KafkaRaftServer server) {
    this.server = server;
  }

  /** Prepares an empty folder, and leaves one that is in use as it is. */
  static void format(Path logDir, Map<String, String> scramUsers) throws Exception {
    if (Files.exists(logDir.resolve("meta.properties"))) {
      return;
    }
    new Formatter()
        .setPrintStream(
            new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
        .setNodeId(BrokerSettings.NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(Listeners.CONTROLLER)
        .addDirectory(logDir.toString())
        .setMetadataLogDirectory(logDir.toString())
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .setAdditionalBootstrapRecords(scramRecords(scramUsers))
        .run();
  }

  static KafkaNode start(Map<String, String> settings) {
    KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings), Time.SYSTEM);
    try {
      server.startup();
    } catch (RuntimeException e) {
      server.shutdown();
      throw e;
    }
    return new KafkaNode(server);
  }

  void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static List<ApiMessageAndVersion> scramRecords(Map<String, String> passwords)
      throws NoSuchAlgorithmException {
    List<ApiMessageAndVersion> records = new ArrayList<>();
    for (Map.Entry<String, String> user : passwords.entrySet()) {
      for (ScramMechanism mechanism : ScramMechanism.values()) {
        ScramCredential credential =
            new ScramFormatter(mechanism)
                .generateCredential(user.getValue(), mechanism.minIterations());
        UserScramCredentialRecord record =
            new UserScramCredentialRecord()
                .setName(user.getKey())
                .setMechanism(mechanism.type())
                .setSalt(credential.salt())
                .setStoredKey(credential.storedKey())
                .setServerKey(credential.serverKey())
                .setIterations(credential.iterations());
        records.add(new ApiMessageAndVersion(record, (short) 0));
      }
    }
    return records;
  }

  /**
   * On a fatal error, such as a full disk, Kafka halts the JVM and so skips all cleanup. This exits
   * through the shutdown hooks instead, and from another thread, since they wait for Kafka's.
   */
  private static void exitInOrder(int status, @Nullable String message) {
    String reason =
        "the embedded broker failed: "
            + Objects.requireNonNullElse(message, "is the disk full? ZEPH_LOG=error shows why");
    LoggerFactory.getLogger(KafkaNode.class).error(reason);
    new Thread(() -> System.exit(1), "zeph-broker-failure").start();
    throw new IllegalStateException(reason);
  }
}
