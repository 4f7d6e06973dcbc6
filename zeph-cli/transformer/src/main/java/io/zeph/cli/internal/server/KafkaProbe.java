package io.zeph.cli.internal.server;

import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.server.internal.kafka.AdminLink;
import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows whether Kafka can be reached, and says within seconds why not. */
public final class KafkaProbe implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaProbe.class);
  private static final int PATIENCE_MILLIS = 6000;

  private final AdminLink kafka;
  private volatile boolean reachable = true;

  private KafkaProbe(AdminLink kafka) {
    this.kafka = kafka;
  }

  /** Returns once a broker has answered. Kafka's other clients would retry in silence. */
  public static KafkaProbe connect(Map<String, String> kafka) {
    KafkaProbe probe = new KafkaProbe(new AdminLink(Map.copyOf(kafka)));
    try {
      probe.ping();
      return probe;
    } catch (RuntimeException e) {
      probe.close();
      throw e;
    }
  }

  /** Connects, and keeps {@link #obstacle} current for as long as the daemon runs. */
  public static KafkaProbe watch(Daemon daemon, Map<String, String> kafka) {
    KafkaProbe probe = daemon.open(() -> connect(kafka));
    daemon.every(Duration.ofSeconds(3), probe::refresh);
    return probe;
  }

  public Optional<String> obstacle() {
    return reachable ? Optional.empty() : Optional.of("Kafka cannot be used; the log says why");
  }

  /**
   * Fails within seconds while Kafka is down. Calls that share a client would otherwise each wait
   * for its timeout in turn.
   */
  void requireReachable() {
    if (!reachable) {
      ping();
    }
  }

  @Override
  public void close() {
    kafka.close();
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
    DescribeClusterOptions options = new DescribeClusterOptions().timeoutMs(PATIENCE_MILLIS);
    kafka.await(kafka.admin().describeCluster(options).nodes());
  }
}
