package io.zeph.cli.internal.topics;

import io.zeph.cli.internal.http.Causes;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** An admin connection whose failures name the broker and the cause, within seconds. */
public final class Cluster implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(6);

  private final String address;
  private final Admin admin;
  private volatile @Nullable String fault;

  private Cluster(String address, Admin admin) {
    this.address = address;
    this.admin = admin;
  }

  /** Returns once a broker has answered. Kafka's other clients would retry in silence. */
  public static Cluster connect(Map<String, String> kafka) {
    String address = String.valueOf(kafka.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG));
    Cluster cluster = new Cluster(address, create(address, kafka));
    try {
      cluster.ping();
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public Admin admin() {
    return admin;
  }

  /** Asks the brokers again, for {@link #obstacle}. */
  public void refresh() {
    try {
      ping();
      fault = null;
    } catch (ZephException e) {
      if (fault == null && !Cleanup.isExiting()) {
        LoggerFactory.getLogger(Cluster.class).warn(e.getMessage());
      }
      fault = e.getMessage();
    }
  }

  public Optional<String> obstacle() {
    return Optional.ofNullable(fault);
  }

  public <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw new ZephException(describe(Objects.requireNonNullElse(e.getCause(), e)), e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka at " + address, e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private void ping() {
    await(
        admin
            .describeCluster(new DescribeClusterOptions().timeoutMs((int) PATIENCE.toMillis()))
            .nodes());
  }

  private String describe(Throwable failure) {
    String broker = "Kafka at " + address;
    if (failure instanceof SaslAuthenticationException) {
      return broker + " refused the user name or password: " + failure.getMessage();
    }
    if (failure instanceof SslAuthenticationException) {
      return "the TLS handshake with " + broker + " failed: " + Causes.innermost(failure);
    }
    if (failure instanceof AuthorizationException) {
      return broker
          + " denies access: "
          + failure.getMessage()
          + " (zeph topics acls lists what is needed)";
    }
    if (failure instanceof org.apache.kafka.common.errors.TimeoutException) {
      return "cannot reach "
          + broker
          + ": no broker answered; check bootstrap.servers and security.protocol";
    }
    return broker + ": " + Causes.innermost(failure);
  }

  private static Admin create(String address, Map<String, String> kafka) {
    try {
      return Admin.create(new HashMap<String, Object>(kafka));
    } catch (KafkaException e) {
      String reason = Causes.innermost(e);
      if (reason.contains("No resolvable bootstrap")) {
        throw new ZephException("cannot reach Kafka at " + address + ": the host is unknown");
      }
      // Kafka's JAAS parser quotes the word at which it stopped, which may be the password.
      boolean mayQuoteSecret =
          reason.contains("JAAS")
              || reason.contains("login module")
              || reason.contains("Login module");
      throw new InvalidInputException(
          "the Kafka properties are wrong: "
              + (mayQuoteSecret ? "sasl.jaas.config is missing or malformed" : reason));
    }
  }
}
