package io.zeph.party.internal.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The operator's Kafka properties, between defaults for latency and what the protocol needs. */
public final class ClientSettings {
  private static final String CONSUMER = "consumer.";
  private static final String PRODUCER = "producer.";

  private ClientSettings() {}

  public static Map<String, Object> consumer(Map<String, Object> given) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 20_000);
    settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 4 << 20);
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 250);
    settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    overlay(settings, given, CONSUMER, ProducerConfig.configNames(), ConsumerConfig.configNames());
    // A set that was rolled back must never be answered.
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
    return settings;
  }

  public static Map<String, Object> producer(Map<String, Object> given, Duration timeout) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
    settings.put(ProducerConfig.SEND_BUFFER_CONFIG, -1);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout.toMillis());
    overlay(settings, given, PRODUCER, ConsumerConfig.configNames(), ProducerConfig.configNames());
    settings.put(ProducerConfig.ACKS_CONFIG, "all");
    settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    // The transformer expects each key in the partition that Kafka's own hash gives.
    settings.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
    settings.remove(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG);
    settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    return settings;
  }

  private static void overlay(
      Map<String, Object> settings,
      Map<String, Object> given,
      String prefix,
      Set<String> ofOtherClient,
      Set<String> ofThisClient) {
    given.forEach(
        (key, value) -> {
          boolean prefixed = key.startsWith(CONSUMER) || key.startsWith(PRODUCER);
          if (!prefixed && (ofThisClient.contains(key) || !ofOtherClient.contains(key))) {
            settings.put(key, value);
          }
        });
    given.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            settings.put(key.substring(prefix.length()), value);
          }
        });
  }
}
