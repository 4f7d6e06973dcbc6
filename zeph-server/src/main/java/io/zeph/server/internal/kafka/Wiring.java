package io.zeph.server.internal.kafka;

import io.zeph.server.internal.coordinator.Coordinator;
import io.zeph.server.internal.manager.Manager;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.shard.Shard;
import io.zeph.shared.internal.message.Topics;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.state.Stores;

/**
 * Adds the three roles to a topology. Each reads one topic, so its input has one order. The names
 * of the stores are part of the stored format, since their changelogs are named after them.
 */
public final class Wiring {
  static final String RECORDS = "zeph-records";
  private static final String SHARD = "zeph-shard";
  private static final String COORDINATOR = "zeph-coordinator";
  static final String MANAGER = "zeph-manager";

  public static final List<String> STORES = List.of(RECORDS, SHARD, COORDINATOR, MANAGER);

  private static final Serde<OutgoingMessage> OUTGOING =
      Serdes.serdeFrom(
          (topic, message) -> message.value(),
          (topic, bytes) -> new OutgoingMessage(topic, null, bytes));

  private final StreamsBuilder builder;
  private final ServiceContext service;
  private final Clock clock;
  private final Watchdog watchdog;

  private Wiring(StreamsBuilder builder, ServiceContext service, Clock clock, Watchdog watchdog) {
    this.watchdog = watchdog;
    this.builder = builder;
    this.service = service;
    this.clock = clock;
  }

  public static void addTo(
      StreamsBuilder builder,
      ServiceContext service,
      Clock clock,
      TopicLayout layout,
      Startup startup,
      Watchdog watchdog) {
    Wiring wiring = new Wiring(builder, service, clock, watchdog);
    Topics topics = service.topics();
    STORES.forEach(name -> wiring.addStore(name, layout, startup));
    wiring.addRole(
        topics.records(),
        (partition, stores, effects, now) ->
            new Shard(
                service,
                partition,
                stores.apply(RECORDS),
                stores.apply(SHARD),
                effects,
                Protocols::forShard),
        SHARD,
        RECORDS);
    wiring.addRole(
        topics.replies(),
        (partition, stores, effects, now) ->
            new Coordinator(
                service,
                partition,
                stores.apply(COORDINATOR),
                effects,
                now,
                Protocols::forCoordinator),
        COORDINATOR);
    wiring.addRole(
        topics.commands(),
        (partition, stores, effects, now) ->
            new Manager(
                service,
                stores.apply(MANAGER),
                effects,
                Protocols::forManager,
                Protocols::forPlanner),
        MANAGER);
  }

  /** The topic whose partitions each store's changelog must match. */
  public static SortedMap<String, String> inputsByStore(Topics topics) {
    return new TreeMap<>(
        Map.of(
            RECORDS, topics.records(),
            SHARD, topics.records(),
            COORDINATOR, topics.replies(),
            MANAGER, topics.commands()));
  }

  /** Takes any record at all: neither its bytes nor its timestamp can stop the application. */
  public static Consumed<byte[], byte[]> bytes(String name) {
    return Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
        .withTimestampExtractor(new WallclockTimestampExtractor())
        .withOffsetResetPolicy(AutoOffsetReset.earliest())
        .withName(name);
  }

  private void addStore(String name, TopicLayout layout, Startup startup) {
    var store =
        Stores.keyValueStoreBuilder(
                new StampedStore.Supplier(name, startup), Serdes.Bytes(), Serdes.ByteArray())
            .withLoggingEnabled(layout.changelogConfig());
    // A record is written once. All other state is rewritten many times between two commits.
    builder.addStateStore(name.equals(RECORDS) ? store : store.withCachingEnabled());
  }

  @SuppressWarnings("removal") // The partitioner's one abstract method is the deprecated one.
  private void addRole(String topic, MachineProcessor.Factory factory, String... stores) {
    MachineProcessor.Role role =
        new MachineProcessor.Role(
            topic, List.of(stores), topic.equals(service.topics().records()), factory);
    builder.stream(topic, bytes(stores[0] + "-input"))
        .process(
            () -> new MachineProcessor(service, clock, role, watchdog),
            Named.as(stores[0] + "-role"),
            stores)
        .to(
            (key, message, context) -> message.topic(),
            Produced.with(Serdes.String(), OUTGOING)
                .withStreamPartitioner(
                    (name, key, message, partitions) ->
                        Optional.ofNullable(message.partition()).map(Set::of))
                .withName(stores[0] + "-output"));
  }
}
