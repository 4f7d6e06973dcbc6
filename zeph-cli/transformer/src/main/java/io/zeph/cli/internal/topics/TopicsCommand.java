package io.zeph.cli.internal.topics;

import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.http.WaitOption;
import io.zeph.cli.internal.server.ServerSettings;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.server.internal.kafka.TopicLayout;
import io.zeph.server.internal.kafka.TopicRepair;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.kafka.TopicSpec;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code zeph topics}. */
@Command(
    name = "topics",
    description = "Print or create a deployment's topics, and print the ACLs that each role needs.")
public final class TopicsCommand {
  record Listed(String name, int partitions, Map<String, String> config) {}

  private final Terminal terminal;

  public TopicsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Print the topics for the server's configuration.")
  void list(@Mixin ConfigOption config, @Mixin FormatOption format) {
    List<Listed> topics =
        specs(ServerSettings.load(config, terminal)).stream()
            .map(spec -> new Listed(spec.name(), spec.partitions(), spec.config()))
            .toList();
    format.print(terminal, ApiJson.MAPPER.valueToTree(topics));
  }

  @Command(
      description =
          "Create the topics that are missing, and print their names. Give the others the"
              + " properties that they lack.")
  void create(@Mixin ConfigOption config, @Mixin WaitOption wait) {
    Settings settings = ServerSettings.load(config, terminal);
    wait.retry(() -> setUp(settings));
  }

  @Command(
      description =
          "Print the ACLs for the transformer, controllers, trustees, producers and consumers.")
  void acls(@Mixin ConfigOption config, @Mixin FormatOption format) {
    Settings settings = ServerSettings.load(config, terminal);
    format.print(
        terminal, ApiJson.MAPPER.valueToTree(layout(settings).acls(applicationId(settings))));
  }

  private void setUp(Settings settings) {
    List<TopicSpec> specs = specs(settings);
    try (TopicSetup setup =
        new TopicSetup(CommonSettings.topics(settings), Map.copyOf(settings.kafka()))) {
      Map<String, TopicDescription> present = setup.describe(specs);
      List<TopicSpec> missing = new ArrayList<>();
      for (TopicSpec spec : specs) {
        TopicDescription found = present.get(spec.name());
        if (found == null) {
          missing.add(spec);
        } else if (found.partitions().size() != spec.partitions()) {
          // A changelog that differs from its input would stop the transformer.
          throw new InvalidInputException(
              "the topic %s has %d partitions, but the configuration needs %d"
                  .formatted(spec.name(), found.partitions().size(), spec.partitions()));
        }
      }
      setup.create(missing);
      missing.forEach(topic -> terminal.out().println(topic.name()));
      TopicRepair.Outcome repair =
          new TopicRepair(setup).run(applicationId(settings), partitions(settings));
      repair.changes().forEach(terminal.progress()::note);
      if (!repair.faults().isEmpty()) {
        throw new ZephException(String.join("; ", repair.faults()));
      }
    }
  }

  /** With the changelogs, which Kafka Streams would otherwise need the right to create. */
  private static List<TopicSpec> specs(Settings settings) {
    TopicLayout layout = layout(settings);
    List<TopicSpec> specs = new ArrayList<>(layout.specs(partitions(settings)));
    specs.addAll(layout.changelogs(applicationId(settings), partitions(settings)));
    return specs;
  }

  private static TopicLayout layout(Settings settings) {
    return new TopicLayout(CommonSettings.topics(settings), settings.offlineKafka());
  }

  private static String applicationId(Settings settings) {
    return ServerClients.applicationId(
        CommonSettings.topics(settings).deployment(), settings.offlineKafka());
  }

  private static Partitions partitions(Settings settings) {
    int count = ServerSettings.partitions(settings);
    return new Partitions(count, ServerSettings.requestPartitions(settings), count);
  }
}
