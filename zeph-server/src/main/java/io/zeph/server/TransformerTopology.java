package io.zeph.server;

import io.zeph.server.internal.kafka.Startup;
import io.zeph.server.internal.kafka.TopicSetup;
import io.zeph.server.internal.kafka.Watchdog;
import io.zeph.server.internal.kafka.Wiring;
import io.zeph.server.internal.runtime.QueryMetrics;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.Expiry;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.jspecify.annotations.Nullable;

/**
 * The transformer as part of your own Kafka Streams application.
 *
 * <pre>{@code
 * TransformerTopology zeph = TransformerTopology.addTo(builder, config);
 * zeph.results().foreach((query, row) -> System.out.println(row));
 * new KafkaStreams(builder.build(), zeph.streamsProperties()).start();
 * }</pre>
 */
public final class TransformerTopology {
  private final StreamsBuilder builder;
  private final TransformerConfig config;
  private final ServiceContext service;
  private final Startup startup;
  private final Watchdog watchdog;
  private final Optional<Integer> replicas;
  private @Nullable KStream<String, Result> results;

  private TransformerTopology(StreamsBuilder builder, TransformerConfig config) {
    this.builder = builder;
    this.config = config;
    try (TopicSetup setup = config.topicSetup()) {
      service = config.connect(setup);
      replicas = setup.replicas(service.partitions());
      startup = new Startup(service, config.kafka());
      watchdog = new Watchdog(service, config.kafka());
      Wiring.addTo(builder, service, config.clock(), setup.layout(), startup, watchdog);
    }
  }

  /**
   * Finds or creates the deployment's topics, and adds the transformer to a topology. A deployment
   * belongs to the {@code application.id} that first runs it. Another is refused: here if it is
   * among the Kafka properties, and otherwise when the application starts.
   */
  public static TransformerTopology addTo(StreamsBuilder builder, TransformerConfig config) {
    TransformerTopology topology = new TransformerTopology(builder, config);
    Object id = config.kafka().get(StreamsConfig.APPLICATION_ID_CONFIG);
    if (id != null) {
      topology.startup.verify(id.toString());
    }
    return topology;
  }

  /** For a transformer that runs alone, whose application id is final. */
  static TransformerTopology claim(StreamsBuilder builder, TransformerConfig config) {
    TransformerTopology topology = new TransformerTopology(builder, config);
    topology.startup.claim(config.applicationId());
    return topology;
  }

  /** The shards, the coordinators and the policy manager. */
  int taskCount() {
    return service.partitions().records() + service.partitions().replies() + 1;
  }

  /** When the certificates of the issuer, the service and its trustees, and its list, run out. */
  public List<Expiry> expiries() {
    return service.expiries();
  }

  /** Why the transformer commits nothing, if so, although Kafka Streams may call it running. */
  public Optional<String> obstacle() {
    return watchdog.obstacle();
  }

  /** The JSON rows of every query that names no topic of its own, keyed by the query's name. */
  public synchronized KStream<String, Result> results() {
    if (results == null) {
      results =
          builder.stream(service.topics().results(), Wiring.bytes("zeph-results-input"))
              .flatMap(TransformerTopology::parse, Named.as("zeph-results"));
    }
    return results;
  }

  /** The configured Kafka properties over Zeph's defaults. Exactly-once processing must stay on. */
  public Properties streamsProperties() {
    Properties properties = new Properties();
    replicas.ifPresent(count -> properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, count));
    properties.putAll(config.streamsSettings());
    return properties;
  }

  /**
   * What this process has counted since it started, by event and then by reason. The events are
   * {@code records_accepted}, {@code records_duplicate}, {@code records_late}, {@code
   * records_rejected}, {@code messages_lost}, {@code rows_delayed}, {@code streams_excluded},
   * {@code controllers_missing}, {@code trustee_refusals}, {@code windows_released} and {@code
   * windows_withheld}. An event without reasons has the empty one.
   */
  public SortedMap<String, SortedMap<String, Long>> counters() {
    SortedMap<String, SortedMap<String, Long>> counts = new TreeMap<>();
    for (ServerCounters.Event event : ServerCounters.Event.values()) {
      counts.put(event.name().toLowerCase(Locale.ROOT), service.counters().byReason(event));
    }
    return counts;
  }

  /**
   * What this process does for each query, by its name. One that has ended, or has moved to other
   * instances, stays for 15 minutes.
   */
  public SortedMap<String, QueryActivity> queries() {
    SortedMap<String, QueryActivity> queries = new TreeMap<>();
    service.queryMetrics().snapshot().forEach((name, query) -> queries.put(name, activity(query)));
    return queries;
  }

  private static QueryActivity activity(QueryMetrics.Snapshot query) {
    return new QueryActivity(
        query.released(),
        query.withheld(),
        query.revised(),
        query.recovered(),
        query.active()
            ? new QueryActivity.Windows(query.open(), query.dormant(), query.lastReleased())
            : null);
  }

  private static List<KeyValue<String, Result>> parse(byte @Nullable [] key, byte[] row) {
    String query = key == null ? "" : new String(key, StandardCharsets.UTF_8);
    return Result.parse(row).map(result -> KeyValue.pair(query, result)).stream().toList();
  }
}
