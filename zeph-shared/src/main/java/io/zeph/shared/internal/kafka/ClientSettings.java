package io.zeph.shared.internal.kafka;

import io.zeph.shared.InvalidInputException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * The properties of every plain Kafka client that Zeph opens, in three layers: a role's defaults,
 * then the user's properties, then what the protocols rely on. It must use nothing that
 * kafka-clients 3.9 lacks, since applications bring their own.
 */
public final class ClientSettings {
  public static final String CONSUMER = "consumer.";
  public static final String PRODUCER = "producer.";

  private ClientSettings() {}

  /** Refuses properties that name no broker, or that are {@link UnsafeSettings unsafe}. */
  public static void requireUsable(Map<String, ?> given) {
    if (!given.containsKey(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)) {
      throw new InvalidInputException("the Kafka property bootstrap.servers is missing");
    }
    UnsafeSettings.refuse(given);
  }

  /**
   * Picks one client's properties out of those for several. One with the client's prefix wins over
   * a plain one. Unknown properties stay, since a login module or a key provider may read them.
   *
   * @param own the names that this client knows
   * @param others the names that the other clients know
   */
  public static Map<String, Object> select(
      Map<String, ?> given, String prefix, Set<String> own, Set<String> others) {
    Map<String, Object> settings = new HashMap<>(given);
    settings.keySet().removeIf(key -> key.startsWith(CONSUMER) || key.startsWith(PRODUCER));
    settings.keySet().removeIf(key -> others.contains(key) && !own.contains(key));
    given.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            settings.put(key.substring(prefix.length()), value);
          }
        });
    return settings;
  }

  /** For a consumer outside any group, which never sees a transaction that was rolled back. */
  public static Map<String, Object> consumer(Map<String, ?> given, Map<String, ?> defaults) {
    Map<String, Object> settings = new HashMap<>(defaults);
    settings.putAll(given);
    settings.keySet().removeIf(key -> key.startsWith("group."));
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return settings;
  }

  /** For a producer without transactions, which waits for all replicas. */
  public static Map<String, Object> producer(Map<String, ?> given, Map<String, ?> defaults) {
    Map<String, Object> settings = new HashMap<>(defaults);
    settings.putAll(given);
    settings.put(ProducerConfig.ACKS_CONFIG, "all");
    // Idempotence is on by default. Setting it also makes Kafka refuse retries=0, so it is only
    // set here if the role's defaults or the user name it.
    settings.replace(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    // The transformer expects each key in the partition that Kafka's own hash gives.
    settings.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
    settings.remove(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG);
    settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    return settings;
  }
}
