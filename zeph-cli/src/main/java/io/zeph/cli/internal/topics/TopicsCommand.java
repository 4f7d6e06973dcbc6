package io.zeph.cli.internal.topics;

import io.zeph.cli.internal.config.CommonSettings;
import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Listing;
import io.zeph.cli.internal.http.Patience;
import io.zeph.cli.internal.server.ServerSettings;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.streams.StreamsConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code zeph topics}. */
@Command(
    name = "topics",
    description = "Print or create a deployment's topics, and print the ACLs that each role needs.")
public final class TopicsCommand {
  private final Terminal terminal;

  public TopicsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Print the topics for the server's configuration.")
  void list(@Mixin ConfigOption config, @Mixin Listing listing) {
    listing.print(
        terminal, ApiJson.MAPPER.valueToTree(specs(ServerSettings.load(config, terminal))));
  }

  @Command(description = "Create the topics that are missing, and print their names.")
  void create(@Mixin ConfigOption config, @Mixin Patience patience) {
    Settings settings = ServerSettings.load(config, terminal);
    patience.retry(() -> createMissing(settings));
  }

  @Command(
      description =
          "Print the ACLs for the transformer, controllers, trustees, producers and consumers.")
  void acls(@Mixin ConfigOption config, @Mixin Listing listing) {
    Topics topics = CommonSettings.topics(ServerSettings.load(config, terminal));
    listing.print(terminal, ApiJson.MAPPER.valueToTree(Layout.acls(topics)));
  }

  private void createMissing(Settings settings) {
    Optional<Short> replication = replication(settings);
    try (Cluster cluster = Cluster.connect(settings.kafka())) {
      Set<String> present = cluster.ask(admin -> admin.listTopics().names());
      List<NewTopic> missing = new ArrayList<>();
      for (TopicSetup.Spec spec : specs(settings)) {
        if (present.contains(spec.name())) {
          requireSamePartitions(cluster, spec);
        } else {
          missing.add(
              new NewTopic(spec.name(), Optional.of(spec.partitions()), replication)
                  .configs(spec.config()));
        }
      }
      cluster.ask(admin -> admin.createTopics(missing).all());
      missing.forEach(topic -> terminal.out().println(topic.name()));
    }
  }

  /** A changelog that differs from its input would stop the transformer. */
  private static void requireSamePartitions(Cluster cluster, TopicSetup.Spec spec) {
    for (TopicDescription found :
        cluster.ask(admin -> admin.describeTopics(List.of(spec.name())).allTopicNames()).values()) {
      if (found.partitions().size() != spec.partitions()) {
        throw new InvalidInputException(
            "the topic %s has %d partitions, but the configuration needs %d"
                .formatted(spec.name(), found.partitions().size(), spec.partitions()));
      }
    }
  }

  private static Optional<Short> replication(Settings settings) {
    try {
      return Optional.ofNullable(settings.kafka().get(StreamsConfig.REPLICATION_FACTOR_CONFIG))
          .map(Short::valueOf);
    } catch (NumberFormatException e) {
      throw settings.error("replication.factor must be a whole number");
    }
  }

  private static List<TopicSetup.Spec> specs(Settings settings) {
    return Layout.topics(
        CommonSettings.topics(settings),
        ServerSettings.partitions(settings),
        ServerSettings.requestPartitions(settings));
  }
}
