package io.zeph.server.internal.kafka;

import io.zeph.shared.internal.kafka.ClientSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** Zeph's defaults for its Kafka clients, under whatever the operator has set. */
public final class ServerClients {
  /** The longest step that can commit. */
  private static final int TRANSACTION_MILLIS = 60_000;

  /** A first call also loads classes and shakes hands, which a busy machine does slowly. */
  private static final int CALL_MILLIS = 30_000;

  /** Outlasts a restart on a slow machine. A crashed instance's partitions stand still as long. */
  private static final int SESSION_MILLIS = 30_000;

  private ServerClients() {}

  public static Map<String, Object> streams(
      Map<String, Object> given, String deployment, @Nullable String instanceId) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId(deployment));
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 100);
    settings.put(StreamsConfig.POLL_MS_CONFIG, 10);
    // Without this a crash discards the stores, and all ciphertexts are read again from Kafka.
    settings.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 32L << 20);
    settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, StoreMemory.class);
    settings.put(StoreMemory.BYTES_CONFIG, StoreMemory.bytes(given));
    // With a second copy of each store, a takeover restores next to nothing.
    settings.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 1);
    // How soon an instance that has caught up gets its tasks. Kafka Streams allows no less.
    settings.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000L);
    settings.put(CommonClientConfigs.RECEIVE_BUFFER_CONFIG, -1);
    settings.put(CommonClientConfigs.SEND_BUFFER_CONFIG, -1);
    Map<String, Object> clients = new HashMap<>();
    // Nobody can read a message before its commit, which sends at once whatever lingers.
    clients.put(StreamsConfig.producerPrefix(ProducerConfig.LINGER_MS_CONFIG), 50);
    clients.put(StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 1 << 18);
    // A transaction that follows another at once is refused until the brokers have finished that.
    clients.put(StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 10);
    clients.put(
        StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG),
        TRANSACTION_MILLIS);
    if (given.keySet().stream().noneMatch(ServerClients::boundsDelivery)) {
      // Streams would wait without end for a write, even once its transaction is aborted.
      clients.put(
          StreamsConfig.producerPrefix(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG),
          TRANSACTION_MILLIS);
    }
    clients.put(StreamsConfig.consumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG), 1500);
    clients.put(
        StreamsConfig.consumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG), SESSION_MILLIS);
    // A restore pays for each fetch and each poll, so they are large.
    clients.put(StreamsConfig.restoreConsumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 5000);
    clients.put(
        StreamsConfig.restoreConsumerPrefix(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG),
        4 << 20);
    clients.put(
        StreamsConfig.restoreConsumerPrefix(ConsumerConfig.FETCH_MAX_BYTES_CONFIG), 16 << 20);
    if (instanceId != null) {
      clients.put(
          StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), instanceId);
    }
    // A prefixed default would otherwise win over the operator's plain property.
    clients
        .keySet()
        .removeIf(key -> given.keySet().stream().anyMatch(own -> key.endsWith("." + own)));
    settings.putAll(clients);
    settings.putAll(given);
    settings.entrySet().removeIf(each -> TopicLayout.isOwnSyntax(each.getKey(), each.getValue()));
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    return settings;
  }

  /**
   * Adds what suits only a topology without joins, which an application around the transformer may
   * have.
   */
  public static void addWithoutJoins(Properties settings) {
    // Each task has one input, so none has to ask for the lag of another before each record.
    settings.putIfAbsent(
        StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
  }

  public static String applicationId(String deployment) {
    return deployment + ".transformer";
  }

  /** The id that these properties choose, or else the deployment's own. */
  public static String applicationId(String deployment, Map<String, ?> given) {
    return Objects.toString(
        given.get(StreamsConfig.APPLICATION_ID_CONFIG), applicationId(deployment));
  }

  public static Map<String, Object> admin(Map<String, Object> given) {
    Map<String, Object> settings =
        forClient(given, StreamsConfig.ADMIN_CLIENT_PREFIX, AdminClientConfig.configNames());
    settings.putIfAbsent(
        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
        settings.getOrDefault(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, CALL_MILLIS));
    return settings;
  }

  public static Map<String, Object> producer(Map<String, Object> given) {
    return ClientSettings.producer(
        forClient(given, StreamsConfig.PRODUCER_PREFIX, ProducerConfig.configNames()),
        Map.of(ProducerConfig.MAX_BLOCK_MS_CONFIG, CALL_MILLIS));
  }

  /** For a reader outside any group, which never sees what was rolled back. */
  public static Map<String, Object> reader(Map<String, Object> given) {
    return ClientSettings.consumer(
        forClient(given, StreamsConfig.CONSUMER_PREFIX, ConsumerConfig.configNames()),
        Map.of(
            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
            50,
            ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
            CALL_MILLIS));
  }

  /** Kafka checks the delivery timeout against these. */
  private static boolean boundsDelivery(String key) {
    return key.endsWith(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG)
        || key.endsWith(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
  }

  private static Map<String, Object> forClient(
      Map<String, Object> given, String prefix, Set<String> known) {
    Map<String, Object> settings =
        ClientSettings.select(given, prefix, known, StreamsConfig.configDef().names());
    settings.remove(CommonClientConfigs.CLIENT_ID_CONFIG);
    return settings;
  }
}
