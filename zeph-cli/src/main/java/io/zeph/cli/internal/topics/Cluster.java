package io.zeph.cli.internal.topics;

import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.server.internal.kafka.ClientSettings;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An admin connection whose failures name the broker and the cause, within seconds. */
public final class Cluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final int PATIENCE_MILLIS = 6000;

  private final Map<String, Object> client;
  private final Admin admin;
  private volatile boolean reachable = true;

  private Cluster(Map<String, Object> client) {
    this.client = client;
    try {
      this.admin = Admin.create(client);
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, client);
    }
  }

  /** Returns once a broker has answered. Kafka's other clients would retry in silence. */
  public static Cluster connect(Map<String, String> kafka) {
    Cluster cluster = new Cluster(ClientSettings.admin(Map.copyOf(kafka)));
    try {
      cluster.ping();
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** Connects, and keeps {@link #obstacle} current for as long as the daemon runs. */
  public static Cluster watch(Daemon daemon, Map<String, String> kafka) {
    Cluster cluster = daemon.open(() -> connect(kafka));
    daemon.every(Duration.ofSeconds(3), cluster::refresh);
    return cluster;
  }

  public Optional<String> obstacle() {
    return reachable ? Optional.empty() : Optional.of("Kafka cannot be used; the log says why");
  }

  <T> T ask(Function<Admin, KafkaFuture<T>> question) {
    try {
      return question.apply(admin).get();
    } catch (ExecutionException e) {
      throw KafkaFailures.explain(e, client);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private void refresh() {
    try {
      ping();
      reachable = true;
    } catch (ZephException e) {
      if (reachable && !Thread.currentThread().isInterrupted()) {
        LOG.warn(e.getMessage());
      }
      reachable = false;
    }
  }

  private void ping() {
    ask(
        kafka ->
            kafka.describeCluster(new DescribeClusterOptions().timeoutMs(PATIENCE_MILLIS)).nodes());
  }
}
