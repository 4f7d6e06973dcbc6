package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds a deployment's topics, and creates those that nobody made ahead of time. */
public final class TopicSetup implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 8000;
  private static final String FOR_EVER = "-1";
  private static final String LARGEST_BATCH = String.valueOf(1 << 20);

  /** A reader waits for its answer, and nobody else can open it. */
  private static final Map<String, String> ANSWERS =
      Map.of(TopicConfig.RETENTION_MS_CONFIG, "600000", TopicConfig.SEGMENT_MS_CONFIG, "600000");

  /** A topic as Zeph would create it. */
  public record Spec(String name, int partitions, Map<String, String> config) {}

  private final Map<String, Object> client;
  private final Optional<Short> replication;
  private final Admin admin;

  public TopicSetup(Map<String, Object> client, Optional<Short> replication) {
    this.client = client;
    this.replication = replication;
    Map<String, Object> settings = new HashMap<>(client);
    settings.putIfAbsent(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
    settings.putIfAbsent(
        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
        Objects.requireNonNull(settings.get(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG)));
    try {
      admin = Admin.create(settings);
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, client);
    }
  }

  public static List<Spec> specs(Topics topics, int partitions, int requestPartitions) {
    Map<String, String> capped = Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, LARGEST_BATCH);
    return List.of(
        new Spec(topics.records(), partitions, capped),
        new Spec(topics.requests(), requestPartitions, capped),
        new Spec(topics.replies(), partitions, capped),
        new Spec(topics.commands(), 1, capped),
        new Spec(topics.trustees(), 1, capped),
        new Spec(
            topics.catalog(),
            1,
            Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)),
        resultSpec(topics.results()),
        new Spec(topics.answers(), partitions, ANSWERS),
        new Spec(topics.rejects(), 1, Map.of()));
  }

  /** A released window cannot be released again, so rows are kept until an operator says not. */
  private static Spec resultSpec(String topic) {
    return new Spec(topic, 1, Map.of(TopicConfig.RETENTION_MS_CONFIG, FOR_EVER));
  }

  public Partitions ensure(Topics topics, int partitions, int requestPartitions) {
    Map<String, Integer> found = ensure(specs(topics, partitions, requestPartitions));
    if (!Objects.equals(found.get(topics.commands()), 1)) {
      throw new InvalidInputException(
          "the topic " + topics.commands() + " must have one partition");
    }
    if (!Objects.equals(found.get(topics.answers()), found.get(topics.records()))) {
      throw new InvalidInputException(
          "the topics %s and %s must have as many partitions as each other"
              .formatted(topics.answers(), topics.records()));
    }
    return new Partitions(
        Objects.requireNonNull(found.get(topics.records())),
        Objects.requireNonNull(found.get(topics.requests())),
        Objects.requireNonNull(found.get(topics.replies())));
  }

  /** A topic that the transformer may not write to would stop it, so that is found out first. */
  public void ensureResultTopic(String topic) {
    ensure(List.of(resultSpec(topic)));
    DescribeTopicsOptions withRights =
        new DescribeTopicsOptions().includeAuthorizedOperations(true);
    Set<AclOperation> rights =
        await(
                admin.describeTopics(List.of(topic), withRights).allTopicNames(),
                UnknownTopicOrPartitionException.class)
            .map(found -> found.get(topic))
            .map(TopicDescription::authorizedOperations)
            .orElse(Set.of(AclOperation.WRITE));
    if (!rights.contains(AclOperation.WRITE) && !rights.contains(AclOperation.ALL)) {
      throw new InvalidInputException("the transformer may not write to the topic " + topic);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private Map<String, Integer> ensure(List<Spec> specs) {
    Map<String, Integer> partitions = new HashMap<>();
    admin
        .describeTopics(specs.stream().map(Spec::name).toList())
        .topicNameValues()
        .forEach(
            (name, answer) ->
                await(answer, UnknownTopicOrPartitionException.class)
                    .ifPresent(found -> partitions.put(name, found.partitions().size())));
    List<Spec> missing =
        specs.stream().filter(spec -> !partitions.containsKey(spec.name())).toList();
    if (!missing.isEmpty()) {
      admin
          .createTopics(missing.stream().map(this::newTopic).toList())
          .values()
          .forEach((name, answer) -> await(answer, TopicExistsException.class));
      missing.forEach(spec -> partitions.put(spec.name(), spec.partitions()));
    }
    return partitions;
  }

  private NewTopic newTopic(Spec spec) {
    return new NewTopic(spec.name(), Optional.of(spec.partitions()), replication)
        .configs(spec.config());
  }

  private <T> Optional<T> await(KafkaFuture<T> answer, Class<? extends KafkaException> expected) {
    try {
      return Optional.ofNullable(answer.get());
    } catch (ExecutionException e) {
      if (expected.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw KafkaFailures.explain(e, client);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    }
  }
}
