package io.zeph.producer.internal.kafka;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.kafka.ClientSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A user's Kafka properties over the SDK's defaults. */
final class ProducerClients {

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

  private ProducerClients() {}

  static Map<String, Object> of(Map<String, ?> given) {
    ClientSettings.requireUsable(given);
    FIXED.forEach(
        (name, reason) -> {
          if (given.containsKey(name)) {
            throw new InvalidInputException(
                "the Kafka property " + name + " cannot be set: " + reason);
          }
        });
    Map<String, Object> defaults = new HashMap<>();
    defaults.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
    defaults.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    defaults.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
    defaults.put(ProducerConfig.BATCH_SIZE_CONFIG, 128 << 10);
    if (Collections.disjoint(given.keySet(), TIMEOUTS.keySet())) {
      defaults.putAll(TIMEOUTS);
    }
    Map<String, Object> settings = ClientSettings.producer(given, defaults);
    try {
      ProducerConfig.configDef().parse(settings);
    } catch (ConfigException e) {
      throw new InvalidInputException("wrong Kafka property: " + e.getMessage());
    }
    return settings;
  }
}
