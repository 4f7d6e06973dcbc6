package io.zeph.producer.internal.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Makes sure that a topic exists before a Kafka producer hears of it. A producer's mere request for
 * metadata lets a broker create the topic, with a partition count that could then never change. An
 * admin client's request does not. Thread-safe.
 */
final class TopicGuard {
  /** As long as a Kafka producer remembers a topic that it does not use. */
  private static final long FRESH_NANOS = Duration.ofMinutes(5).toNanos();

  private static final long PAUSE_MILLIS = 250;

  private final Map<String, Object> settings;
  private final long patienceMillis;
  private final Map<String, Long> lastSeen = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Void>> lookups = new ConcurrentHashMap<>();

  TopicGuard(Map<String, Object> producerSettings) {
    settings = new HashMap<>(producerSettings);
    settings.remove(ProducerConfig.RETRIES_CONFIG);
    long maxBlock =
        Long.parseLong(String.valueOf(settings.get(ProducerConfig.MAX_BLOCK_MS_CONFIG)).strip());
    // Unlike a producer, a lookup does not go on in the background, so it needs time to connect.
    patienceMillis = Math.min(Integer.MAX_VALUE, Math.max(maxBlock, 1_000));
  }

  /** Throws a {@link KafkaException} unless the topic was there lately, or is now. */
  void require(String topic) {
    Long seen = lastSeen.get(topic);
    if (seen != null && System.nanoTime() - seen < FRESH_NANOS) {
      return;
    }
    CompletableFuture<Void> own = new CompletableFuture<>();
    CompletableFuture<Void> shared = lookups.putIfAbsent(topic, own);
    try {
      if (shared == null) {
        lookUp(topic, own);
      }
      (shared == null ? own : shared).get();
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } finally {
      own.completeExceptionally(new KafkaException("the lookup of " + topic + " was interrupted"));
      lookups.remove(topic, own);
    }
  }

  void confirm(String topic) {
    lastSeen.put(topic, System.nanoTime());
  }

  /** A broker that comes back may have lost its topics. */
  void doubt(String topic) {
    lastSeen.remove(topic);
  }

  private void lookUp(String topic, CompletableFuture<Void> outcome) throws InterruptedException {
    try {
      Admin admin = Admin.create(settings);
      try {
        awaitTopic(admin, topic);
      } finally {
        admin.close(Duration.ofMillis(1));
      }
      confirm(topic);
      outcome.complete(null);
    } catch (ExecutionException | KafkaException e) {
      outcome.completeExceptionally(e);
    }
  }

  /** A topic that has just been created takes a moment to reach every broker. */
  private void awaitTopic(Admin admin, String topic)
      throws ExecutionException, InterruptedException {
    long start = System.nanoTime();
    DescribeTopicsOptions options = new DescribeTopicsOptions().timeoutMs((int) patienceMillis);
    while (true) {
      try {
        admin.describeTopics(List.of(topic), options).allTopicNames().get();
        return;
      } catch (ExecutionException e) {
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException)
            || waited + PAUSE_MILLIS >= patienceMillis) {
          throw e;
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }
}
