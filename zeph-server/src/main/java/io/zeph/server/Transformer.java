package io.zeph.server;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.SortedMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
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
    StreamsBuilder builder = new StreamsBuilder();
    topology = TransformerTopology.addTo(builder, config);
    Properties properties = topology.streamsProperties();
    if (!properties.containsKey(StreamsConfig.STATE_DIR_CONFIG)) {
      throw new InvalidInputException("the transformer needs a state directory");
    }
    try {
      streams = new KafkaStreams(builder.build(), properties);
    } catch (KafkaException e) {
      throw new ZephException("cannot start the transformer: " + e.getMessage(), e);
    }
  }

  /**
   * Finds or creates the deployment's topics and starts in the background.
   *
   * @throws ZephException within seconds if Kafka cannot be reached or refuses the credentials
   */
  public static Transformer start(TransformerConfig config) {
    Transformer transformer = new Transformer(config);
    transformer.streams.setUncaughtExceptionHandler(transformer::onFailure);
    transformer.streams.start();
    return transformer;
  }

  /** Whether it has its partitions, has restored their state and is processing. */
  public boolean isReady() {
    return streams.state() == KafkaStreams.State.RUNNING;
  }

  /** Why it has stopped by itself, if it has. */
  public Optional<ZephException> failure() {
    return Optional.ofNullable(failure);
  }

  /** See {@link TransformerTopology#counters}. */
  public SortedMap<String, SortedMap<String, Long>> counters() {
    return topology.counters();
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

  /** Commits what is done and stops. */
  @Override
  public void close() {
    streams.close(CLOSE_TIMEOUT);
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
