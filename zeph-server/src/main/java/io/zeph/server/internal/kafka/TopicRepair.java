package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Gives existing topics the properties of the {@link TopicLayout}, whether an earlier release, a
 * broker or an operator made them.
 */
public final class TopicRepair {
  /** Assumed where the real value cannot be read. */
  private static final Duration KAFKAS_TOMBSTONE_LIFE = Duration.ofDays(1);

  /** What was set, and what could not be, as sentences. */
  public record Outcome(List<String> changes, List<String> faults) {}

  private final TopicSetup setup;
  private final AdminLink kafka;

  public TopicRepair(TopicSetup setup) {
    this.setup = setup;
    this.kafka = setup.kafka();
  }

  public Outcome run(String applicationId, Partitions partitions) {
    TopicLayout layout = setup.layout();
    List<TopicSpec> specs = new ArrayList<>(layout.specs(partitions));
    specs.addAll(layout.changelogs(applicationId, partitions));
    kafka.await(kafka.admin().listTopics().names()).stream()
        .filter(name -> name.startsWith(layout.topics().results() + "."))
        .sorted()
        .forEach(name -> specs.add(layout.rows(name)));
    return run(specs);
  }

  /** The shortest time for which one of these compacted topics keeps a deletion. */
  Duration tombstoneLife(Collection<String> topics) {
    try {
      return Duration.ofMillis(
          configs(topics).values().stream()
              .map(config -> config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG))
              .mapToLong(
                  found ->
                      found == null
                          ? KAFKAS_TOMBSTONE_LIFE.toMillis()
                          : Long.parseLong(found.value()))
              .min()
              .orElse(KAFKAS_TOMBSTONE_LIFE.toMillis()));
    } catch (ZephException e) {
      if (KafkaFailures.isCausedBy(e, AuthorizationException.class)) {
        return KAFKAS_TOMBSTONE_LIFE;
      }
      throw e;
    }
  }

  Outcome run(List<TopicSpec> specs) {
    Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
    Map<String, TopicDescription> topics = setup.describe(specs);
    Map<String, Config> configs;
    try {
      configs = configs(topics.keySet());
    } catch (ZephException e) {
      if (KafkaFailures.isPassing(e)) {
        throw e;
      }
      outcome.faults().add("cannot check the topics' retention: " + e.getMessage());
      return outcome;
    }
    for (TopicSpec spec : specs) {
      TopicDescription topic = topics.get(spec.name());
      Config config = configs.get(spec.name());
      if (topic != null && config != null) {
        int replicas = topic.partitions().get(0).replicas().size();
        alter(spec.name(), spec.changes(config, replicas), outcome);
      }
    }
    return outcome;
  }

  private void alter(String topic, Map<String, String> changes, Outcome outcome) {
    if (changes.isEmpty()) {
      return;
    }
    List<AlterConfigOp> steps =
        changes.entrySet().stream()
            .map(each -> new ConfigEntry(each.getKey(), each.getValue()))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    try {
      kafka.await(kafka.admin().incrementalAlterConfigs(Map.of(resource(topic), steps)).all());
      outcome.changes().add("set " + changes + " on " + topic);
    } catch (ZephException e) {
      outcome.faults().add("cannot set " + changes + " on " + topic + ": " + e.getMessage());
    }
  }

  private Map<String, Config> configs(Collection<String> topics) {
    Map<String, Config> configs = new HashMap<>();
    kafka
        .admin()
        .describeConfigs(topics.stream().map(TopicRepair::resource).toList())
        .values()
        .forEach(
            (topic, answer) ->
                kafka
                    .await(answer, UnknownTopicOrPartitionException.class)
                    .ifPresent(config -> configs.put(topic.name(), config)));
    return configs;
  }

  private static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }
}
