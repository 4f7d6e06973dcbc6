package io.zeph.party.internal.kafka;

import io.zeph.shared.internal.kafka.ClientSettings;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** A controller's or trustee's defaults for its Kafka clients, which favour low latency. */
public final class PartyClients {
  private PartyClients() {}

  public static Map<String, Object> consumer(Map<String, Object> given) {
    return ClientSettings.consumer(
        ClientSettings.select(
            given,
            ClientSettings.CONSUMER,
            ConsumerConfig.configNames(),
            ProducerConfig.configNames()),
        Map.of(
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 20_000,
            ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 4 << 20,
            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 250,
            ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1));
  }

  public static Map<String, Object> producer(Map<String, Object> given, Duration timeout) {
    return ClientSettings.producer(
        ClientSettings.select(
            given,
            ClientSettings.PRODUCER,
            ProducerConfig.configNames(),
            ConsumerConfig.configNames()),
        Map.of(
            ProducerConfig.LINGER_MS_CONFIG,
            0,
            ProducerConfig.BATCH_SIZE_CONFIG,
            512 << 10,
            ProducerConfig.SEND_BUFFER_CONFIG,
            -1,
            ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
            true,
            ProducerConfig.MAX_BLOCK_MS_CONFIG,
            timeout.toMillis()));
  }
}
