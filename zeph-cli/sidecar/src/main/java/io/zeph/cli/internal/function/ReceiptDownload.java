package io.zeph.cli.internal.function;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.internal.message.Topics;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code zeph function receipts}. */
final class ReceiptDownload {
  private static final String VARIABLES = "ZEPH_RECEIPTS";

  @Option(
      names = "--stream",
      required = true,
      paramLabel = "ID",
      description = "Whose receipts to save. Repeatable.")
  Set<String> streams = new LinkedHashSet<>();

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FOLDER",
      description = "Gets a file for each.")
  Path out = Path.of("");

  @Option(names = "--bootstrap-server", paramLabel = "HOST:PORT", description = "The Kafka broker.")
  @Nullable String bootstrapServer;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "YAML with Kafka client properties under the key kafka. "
              + VARIABLES
              + "_KAFKA_* variables win over it.")
  @Nullable Path config;

  @Option(names = "--deployment", paramLabel = "NAME", description = "Default: zeph.")
  String deployment = Topics.DEFAULT_DEPLOYMENT;

  void run(Terminal terminal) {
    Topics topics = new Topics(deployment);
    Map<String, String> kafka =
        Settings.kafkaOf(bootstrapServer, config, VARIABLES, terminal.environment());
    ReceiptTopic.Saved saved = new ReceiptTopic(kafka, topics).save(streams::contains, out);
    if (saved.unreadable() > 0) {
      terminal.warn(
          "messages in " + topics.receipts() + " that are no receipts: " + saved.unreadable());
    }
    terminal.out().println("receipts saved: " + saved.receipts());
  }
}
