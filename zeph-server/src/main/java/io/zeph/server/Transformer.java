package io.zeph.server;

import io.zeph.server.internal.kafka.InstanceName;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.SortedMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.CloseOptions;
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
  private final KafkaStreams streams;
  private volatile @Nullable ZephException failure;

  private Transformer(TransformerConfig config) {
    this.config = config;
    Object stateDirectory = config.kafka().get(StreamsConfig.STATE_DIR_CONFIG);
    if (stateDirectory == null) {
      throw new InvalidInputException("the transformer needs a state directory");
    }
    StreamsBuilder builder = new StreamsBuilder();
    topology = TransformerTopology.claim(builder, config);
    Properties properties = topology.streamsProperties();
    InstanceName.addTo(properties, Path.of(stateDirectory.toString()));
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
    try {
      transformer.streams.start();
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

  /** Commits what is done and stops. Other instances take its partitions at once. */
  @Override
  public void close() {
    streams.close(
        CloseOptions.timeout(CLOSE_TIMEOUT)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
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
