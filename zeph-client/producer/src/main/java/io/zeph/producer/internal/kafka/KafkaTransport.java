package io.zeph.producer.internal.kafka;

import io.zeph.producer.Transport;
import io.zeph.producer.internal.outbox.Threads;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.Map;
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
  private final Map<String, String> topics = new ConcurrentHashMap<>();
  private @Nullable KafkaProducer<String, byte[]> client;
  private boolean closed;

  public KafkaTransport(Map<String, ?> properties) {
    this.settings = KafkaSettings.of(properties);
  }

  /** Throws a {@link ZephException} that says why, unless the deployment's topic is in reach. */
  public void check(String deployment) {
    try {
      client().partitionsFor(topic(deployment));
    } catch (KafkaException e) {
      throw explain(e, deployment);
    }
  }

  @Override
  public CompletableFuture<Void> send(String deployment, String stream, byte[] record) {
    CompletableFuture<Void> arrival = new CompletableFuture<>();
    try {
      var unused =
          client()
              .send(
                  new ProducerRecord<>(topic(deployment), stream, record),
                  (metadata, failure) -> {
                    if (failure == null) {
                      arrival.complete(null);
                    } else {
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
    KafkaProducer<String, byte[]> open;
    synchronized (this) {
      closed = true;
      open = client;
    }
    if (open != null) {
      // Kafka overruns the timeout by a whole request's, if a broker connects and never answers.
      Thread closer = Threads.daemon("zeph-kafka-close", () -> open.close(timeout));
      closer.start();
      Threads.uninterruptibly(() -> closer.join(timeout.toMillis() + CLOSE_MARGIN_MILLIS));
    }
  }

  @Override
  public void close() {
    close(Duration.ZERO);
  }

  /** Made late, because Kafka refuses to make a client while the broker's name does not resolve. */
  private synchronized KafkaProducer<String, byte[]> client() {
    if (closed) {
      throw new IllegalStateException("the Kafka client is closed");
    }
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
