package io.zeph.producer.internal.kafka;

import io.zeph.producer.Transport;
import io.zeph.producer.internal.outbox.Threads;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Writes records to their deployments' topics through one Kafka client. Thread-safe. */
public final class KafkaTransport implements Transport, AutoCloseable {
  private static final long CLOSE_MARGIN_MILLIS = 500;

  private final Map<String, Object> settings;
  private final TopicGuard guard;
  private final Map<String, String> topics = new ConcurrentHashMap<>();
  private final Set<String> used = ConcurrentHashMap.newKeySet();
  private @Nullable KafkaProducer<String, byte[]> client;
  private boolean closed;

  public KafkaTransport(Map<String, ?> properties) {
    this.settings = ProducerClients.of(properties);
    this.guard = new TopicGuard(settings);
  }

  /** Throws a {@link ZephException} that says why, unless the deployment's topic is in reach. */
  public void check(String deployment) {
    try {
      clientFor(topic(deployment)).partitionsFor(topic(deployment));
    } catch (KafkaException e) {
      throw explain(e, deployment);
    }
  }

  @Override
  public CompletableFuture<Void> send(String deployment, String stream, byte[] record) {
    CompletableFuture<Void> arrival = new CompletableFuture<>();
    String topic = topic(deployment);
    try {
      var unused =
          clientFor(topic)
              .send(
                  new ProducerRecord<>(topic, stream, record),
                  (metadata, failure) -> {
                    if (failure == null) {
                      guard.confirm(topic);
                      arrival.complete(null);
                    } else {
                      guard.doubt(topic);
                      arrival.completeExceptionally(explain(failure, deployment));
                    }
                  });
    } catch (KafkaException | IllegalStateException e) {
      arrival.completeExceptionally(explain(e, deployment));
    }
    return arrival;
  }

  /** Waits that long for records in flight, and fails the rest. */
  public void close(Duration timeout) {
    synchronized (this) {
      closed = true;
    }
    close(takeClient(), timeout);
  }

  @Override
  public void close() {
    close(Duration.ZERO);
  }

  private static void close(@Nullable KafkaProducer<String, byte[]> open, Duration timeout) {
    if (open != null) {
      // Kafka overruns the timeout by a whole request's, if a broker connects and never answers.
      Thread closer = Threads.daemon("zeph-kafka-close", () -> open.close(timeout));
      closer.start();
      Threads.uninterruptibly(() -> closer.join(timeout.toMillis() + CLOSE_MARGIN_MILLIS));
    }
  }

  private KafkaProducer<String, byte[]> clientFor(String topic) {
    requireOpen();
    try {
      guard.require(topic);
    } catch (KafkaException e) {
      if (used.remove(topic)) {
        // It would go on asking for the topic by itself.
        close(takeClient(), Duration.ZERO);
      }
      throw e;
    }
    used.add(topic);
    return client();
  }

  private synchronized @Nullable KafkaProducer<String, byte[]> takeClient() {
    KafkaProducer<String, byte[]> open = client;
    client = null;
    return open;
  }

  private synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the Kafka client is closed");
    }
  }

  /** Made late, because Kafka refuses to make a client while the broker's name does not resolve. */
  private synchronized KafkaProducer<String, byte[]> client() {
    requireOpen();
    if (client == null) {
      client = new KafkaProducer<>(settings);
    }
    return client;
  }

  private String topic(String deployment) {
    return topics.computeIfAbsent(deployment, name -> new Topics(name).records());
  }

  private ZephException explain(Throwable failure, String deployment) {
    return KafkaFailures.of(settings).onTopic(topic(deployment)).explain(failure);
  }
}
