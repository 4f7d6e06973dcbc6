package io.zeph.producer.internal.kafka;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.kafka.UnsafeSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A user's Kafka properties over the SDK's defaults. */
final class KafkaSettings {

  private static final Map<String, String> FIXED =
      Map.of(
          ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
              "records must reach the partition of their stream's id",
          ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, "records are bytes already",
          ProducerConfig.TRANSACTIONAL_ID_CONFIG, "records are sent without transactions");

  /** Kafka checks these against one another, so they apply together or not at all. */
  private static final Map<String, Object> TIMEOUTS =
      Map.of(
          ProducerConfig.LINGER_MS_CONFIG, 5,
          ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000,
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 15_000);

  private KafkaSettings() {}

  static Map<String, Object> of(Map<String, ?> given) {
    if (!given.containsKey(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG)) {
      throw new InvalidInputException("the Kafka property bootstrap.servers is missing");
    }
    FIXED.forEach(
        (name, reason) -> {
          if (given.containsKey(name)) {
            throw new InvalidInputException(
                "the Kafka property " + name + " cannot be set: " + reason);
          }
        });
    UnsafeSettings.refuse(given);
    Map<String, Object> settings = new HashMap<>();
    settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
    settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10);
    if (Collections.disjoint(given.keySet(), TIMEOUTS.keySet())) {
      settings.putAll(TIMEOUTS);
    }
    settings.putAll(given);
    try {
      ProducerConfig.configDef().parse(settings);
    } catch (ConfigException e) {
      throw new InvalidInputException("wrong Kafka property: " + e.getMessage());
    }
    return settings;
  }
}
