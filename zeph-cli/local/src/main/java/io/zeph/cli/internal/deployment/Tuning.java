package io.zeph.cli.internal.deployment;

import io.zeph.controller.ControllerConfig;
import io.zeph.server.TransformerConfig;
import java.time.Duration;
import java.util.Map;
import java.util.function.UnaryOperator;

/** How the parts of a {@link LocalDeployment} differ from their defaults. */
record Tuning(
    Map<String, String> broker,
    UnaryOperator<TransformerConfig.Builder> transformer,
    UnaryOperator<ControllerConfig.Builder> controller) {

  /** Past windows need large batches, not quick answers. */
  private static final Map<String, Object> FOR_THROUGHPUT =
      Map.of("producer.linger.ms", 100, "commit.interval.ms", 500);

  /** A commit sends whatever lingers, and nobody can read it any sooner. */
  private static final Map<String, Object> FEW_REQUESTS =
      Map.of("producer.linger.ms", 500, "producer.batch.size", 1 << 19);

  /** Nobody watches a replay's metrics, and Kafka would publish thousands. */
  private static final Map<String, Object> UNWATCHED_CLIENT =
      Map.of("metric.reporters", "", "enable.metrics.push", false);

  private static final Map<String, String> REPLAY_BROKER =
      Map.of(
          "metric.reporters",
          "",
          "metrics.jmx.exclude",
          ".*",
          // Each idle record costs a write to disk.
          "metadata.max.idle.interval.ms",
          "0");

  static Tuning of(UnaryOperator<TransformerConfig.Builder> transformer) {
    return new Tuning(Map.of(), transformer, UnaryOperator.identity());
  }

  /** One thread runs all of the transformer's tasks, so more partitions would only add messages. */
  static Tuning forReplay(int parties) {
    return new Tuning(
        REPLAY_BROKER,
        config ->
            patient(config)
                .partitions(1)
                .kafkaProperties(FEW_REQUESTS)
                .kafkaProperties(UNWATCHED_CLIENT),
        config -> config.parties(parties).kafkaProperties(UNWATCHED_CLIENT));
  }

  /** Waits for every party, and takes nothing late. */
  static TransformerConfig.Builder patient(TransformerConfig.Builder config) {
    Duration day = Duration.ofDays(1);
    return config
        .kafkaProperties(FOR_THROUGHPUT)
        .readyTimeout(day)
        .controllerTimeout(day)
        .maxLatePeriod(Duration.ZERO)
        .tokenTimeout(day)
        .backlogTimeout(day);
  }
}
