package io.zeph.server;

import io.zeph.server.internal.kafka.DeadInstances;
import io.zeph.server.internal.kafka.InstanceName;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;

/**
 * A running transformer with its policy manager. Instances with the same deployment and key share
 * the load. It never holds a key that opens one owner's readings.
 */
public final class Transformer implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

  private final TransformerConfig config;
  private final TransformerTopology topology;
  private final InstanceName name;
  private final KafkaStreams streams;
  private volatile @Nullable ZephException failure;

  private Transformer(TransformerConfig config) {
    this.config = config;
    if (!config.kafka().containsKey(StreamsConfig.STATE_DIR_CONFIG)) {
      throw new InvalidInputException("the transformer needs a state directory");
    }
    StreamsBuilder builder = new StreamsBuilder();
    topology = TransformerTopology.claim(builder, config);
    Properties properties = topology.streamsProperties();
    ServerClients.addWithoutJoins(properties);
    name = InstanceName.addTo(properties);
    try {
      streams = new KafkaStreams(builder.build(), properties);
    } catch (KafkaException e) {
      throw new ZephException("cannot start the transformer: " + e.getMessage(), e);
    }
  }

  /**
   * Finds or creates the deployment's topics and starts in the background.
   *
   * @throws ZephException if Kafka refuses the credentials or does not answer for 30 seconds, or if
   *     the deployment belongs to another {@code application.id}
   */
  public static Transformer start(TransformerConfig config) {
    Transformer transformer = new Transformer(config);
    transformer.streams.setUncaughtExceptionHandler(transformer::onFailure);
    DeadInstances dead = new DeadInstances(config.kafka(), config.applicationId());
    transformer.streams.setGlobalStateRestoreListener(dead);
    try {
      transformer.streams.start();
      dead.removePredecessors(transformer.name);
    } catch (RuntimeException e) {
      transformer.close();
      throw KafkaFailures.explain(e, config.kafka());
    }
    return transformer;
  }

  /** Whether it has its partitions, has restored their state and is committing its work. */
  public boolean isReady() {
    return obstacle().isEmpty();
  }

  /** Why it is not ready, if so. */
  public Optional<String> obstacle() {
    return streams.state() == KafkaStreams.State.RUNNING
        ? topology.obstacle()
        : Optional.of("the transformer is waiting for its partitions, or restoring their state");
  }

  /** Why it has stopped by itself, if it has. */
  public Optional<ZephException> failure() {
    return Optional.ofNullable(failure);
  }

  /** See {@link TransformerTopology#counters}. */
  public SortedMap<String, SortedMap<String, Long>> counters() {
    return topology.counters();
  }

  /** See {@link TransformerTopology#expiries}. */
  public List<Expiry> expiries() {
    return topology.expiries();
  }

  /** See {@link TransformerTopology#queries}. */
  public SortedMap<String, QueryActivity> queries() {
    return topology.queries();
  }

  /** The messages that wait in this instance's input partitions, as last seen. */
  public long lag() {
    return streams.metrics().entrySet().stream()
        .filter(metric -> metric.getKey().name().equals("records-lag"))
        .filter(
            metric -> !String.valueOf(metric.getKey().tags().get("client-id")).contains("restore"))
        .mapToLong(
            metric -> metric.getValue().metricValue() instanceof Number lag ? lag.longValue() : 0)
        .sum();
  }

  /**
   * Commits what is done and stops. If every instance has a copy of all state, the others take its
   * partitions at once. Otherwise they would have to copy state, so they wait for its return until
   * the session timeout.
   */
  @Override
  public void close() {
    streams.close(
        CloseOptions.timeout(CLOSE_TIMEOUT)
            .withGroupMembershipOperation(
                hasAllTasks()
                    ? GroupMembershipOperation.LEAVE_GROUP
                    : GroupMembershipOperation.REMAIN_IN_GROUP));
  }

  /** Tasks are spread evenly, so what holds for this instance holds for the others. */
  private boolean hasAllTasks() {
    return streams.metadataForLocalThreads().stream()
            .flatMap(thread -> Stream.of(thread.activeTasks(), thread.standbyTasks()))
            .mapToInt(Set::size)
            .sum()
        >= topology.taskCount();
  }

  /** An outage passes, and a new thread resumes from the last commit. A fault would only repeat. */
  private StreamThreadExceptionResponse onFailure(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof RetriableException) {
        return StreamThreadExceptionResponse.REPLACE_THREAD;
      }
    }
    String cause =
        KafkaFailures.of(config.kafka())
            .recognise(thrown)
            .map(ZephException::getMessage)
            .orElseGet(() -> KafkaFailures.root(thrown).toString());
    failure = new ZephException("the transformer has stopped: " + cause, thrown);
    return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
  }
}
