package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.StreamsConfig;

/** Finds a deployment's topics, and creates those that nobody made ahead of time. */
public final class TopicSetup implements AutoCloseable {
  /** The id is zero while the brokers have yet to hear of a new topic. */
  public record ResultTopic(Uuid id, boolean created) {}

  private final TopicLayout layout;
  private final Optional<Short> replication;
  private final AdminLink kafka;

  /** Takes the operator's Kafka properties. */
  public TopicSetup(Topics topics, Map<String, Object> properties) {
    layout = new TopicLayout(topics, properties);
    replication = replication(properties);
    kafka = new AdminLink(properties);
  }

  public TopicLayout layout() {
    return layout;
  }

  public AdminLink kafka() {
    return kafka;
  }

  /** Returns the counts that the topics have. Those given are for a new deployment. */
  public Partitions ensure(Partitions wanted) {
    Topics topics = layout.topics();
    Map<String, Integer> found = new HashMap<>();
    describe(layout.specs(wanted)).forEach((name, it) -> found.put(name, it.partitions().size()));
    int records = found.getOrDefault(topics.records(), wanted.records());
    if (found.getOrDefault(topics.commands(), 1) != 1) {
      throw new InvalidInputException(
          "the topic " + topics.commands() + " must have one partition");
    }
    if (found.getOrDefault(topics.answers(), records) != records) {
      throw new InvalidInputException(
          "the topics %s and %s must have as many partitions as each other"
              .formatted(topics.answers(), topics.records()));
    }
    Partitions counts =
        new Partitions(
            records,
            found.getOrDefault(topics.requests(), wanted.requests()),
            found.getOrDefault(topics.replies(), wanted.replies()));
    create(layout.specs(counts).stream().filter(spec -> !found.containsKey(spec.name())).toList());
    return counts;
  }

  /** A topic that the transformer may not write to would stop it, so that is found out first. */
  public ResultTopic ensureResultTopic(String topic) {
    List<TopicSpec> spec = List.of(layout.rows(topic));
    TopicDescription found = describe(spec).get(topic);
    boolean created = found == null && !create(spec).isEmpty();
    if (found == null) {
      found = describe(spec).get(topic);
    }
    Set<AclOperation> rights = found == null ? null : found.authorizedOperations();
    if (rights != null
        && !rights.contains(AclOperation.WRITE)
        && !rights.contains(AclOperation.ALL)) {
      throw new InvalidInputException("the transformer may not write to the topic " + topic);
    }
    return new ResultTopic(found == null ? Uuid.ZERO_UUID : found.topicId(), created);
  }

  /** Those that exist, by name. */
  public Map<String, TopicDescription> describe(List<TopicSpec> specs) {
    DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    Map<String, TopicDescription> found = new HashMap<>();
    kafka
        .admin()
        .describeTopics(specs.stream().map(TopicSpec::name).toList(), options)
        .topicNameValues()
        .forEach(
            (name, answer) ->
                kafka
                    .await(answer, UnknownTopicOrPartitionException.class)
                    .ifPresent(topic -> found.put(name, topic)));
    return found;
  }

  /** Returns the names of those that no other process has created meanwhile. */
  public List<String> create(List<TopicSpec> specs) {
    if (specs.isEmpty()) {
      return List.of();
    }
    try {
      List<String> created = new ArrayList<>();
      kafka
          .admin()
          .createTopics(fitted(specs))
          .values()
          .forEach(
              (name, answer) ->
                  kafka
                      .await(answer.thenApply(done -> name), TopicExistsException.class)
                      .ifPresent(created::add));
      return created;
    } catch (ZephException e) {
      throw explain(e, specs);
    }
  }

  /** How many copies the deployment keeps of its input, if that topic is known yet. */
  public Optional<Integer> replicas(Partitions partitions) {
    return describe(layout.specs(partitions).subList(0, 1)).values().stream()
        .map(topic -> topic.partitions().get(0).replicas().size())
        .findAny();
  }

  @Override
  public void close() {
    kafka.close();
  }

  /** A trial run shows the cluster's own defaults, which need no setting where they are safe. */
  private List<NewTopic> fitted(List<TopicSpec> specs) {
    String name = specs.get(0).name();
    CreateTopicsResult trial =
        kafka
            .admin()
            .createTopics(
                List.of(
                    new NewTopic(name, Optional.of(1), replication).configs(specs.get(0).config())),
                new CreateTopicsOptions().validateOnly(true));
    int byDefault = 0;
    Config defaults = new Config(List.of());
    try {
      byDefault = kafka.await(trial.replicationFactor(name));
      defaults = kafka.await(trial.config(name));
    } catch (ZephException e) {
      // Without the right to describe configs, it goes on. With too few brokers up, it must not.
      if (KafkaFailures.isPassing(e)
          || KafkaFailures.isCausedBy(e, InvalidReplicationFactorException.class)) {
        throw e;
      }
    }
    int brokers = kafka.await(kafka.admin().describeCluster().nodes()).size();
    short safe = (short) Math.max(byDefault, Math.min(TopicSpec.SAFE_REPLICAS, brokers));
    short replicas = replication.orElse(safe);
    List<NewTopic> topics = new ArrayList<>();
    for (TopicSpec spec : specs) {
      Map<String, String> config = spec.config();
      config.putAll(spec.inSyncChange(defaults, replicas));
      topics.add(new NewTopic(spec.name(), spec.partitions(), replicas).configs(config));
    }
    return topics;
  }

  private static ZephException explain(ZephException failure, List<TopicSpec> specs) {
    String advice = "";
    if (KafkaFailures.isCausedBy(failure, AuthorizationException.class)) {
      advice = "; run `zeph topics create` as a Kafka administrator";
    } else if (KafkaFailures.isCausedBy(failure, PolicyViolationException.class)
        || KafkaFailures.isCausedBy(failure, InvalidConfigurationException.class)) {
      advice = "; set the Kafka property topic.KEY to another value, or to '' to leave KEY out";
    }
    List<String> names = specs.stream().map(TopicSpec::name).toList();
    return new ZephException(
        "cannot create " + String.join(", ", names) + ": " + failure.getMessage() + advice,
        failure);
  }

  /** Kafka Streams takes -1 for no choice. */
  private static Optional<Short> replication(Map<String, Object> properties) {
    try {
      return Optional.ofNullable(properties.get(StreamsConfig.REPLICATION_FACTOR_CONFIG))
          .map(factor -> Short.valueOf(factor.toString()))
          .filter(factor -> factor != -1);
    } catch (NumberFormatException e) {
      throw new InvalidInputException("replication.factor must be a whole number");
    }
  }
}
