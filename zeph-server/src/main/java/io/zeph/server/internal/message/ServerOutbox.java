package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one role's messages, and authenticates and deduplicates those that the transformer's other
 * roles sent to it.
 */
public final class ServerOutbox {
  /** The header that tells the rows of queries with one name apart. */
  public static final String LAUNCH_HEADER = "zeph.launch";

  /** The last sequence number that a machine has used, or that this one has seen from it. */
  record Sequence(String sender, long last) {}

  private static final Key OWN = Key.of("");

  private final ServiceContext service;
  private final Topics topics;
  private final Effects effects;
  private final InternalChannel channel;
  private final String name;
  private final int partition;
  private final Table<Sequence> sequences;
  private long sent;

  public ServerOutbox(
      ServiceContext service, String role, int partition, Store store, Effects effects) {
    this.service = service;
    this.topics = service.topics();
    this.effects = effects;
    this.channel = new InternalChannel(service);
    this.name = role + partition;
    this.partition = partition;
    this.sequences = new Table<>(store, FormatId.SEQUENCE, Sequence.class);
    this.sent = sequences.get(OWN).map(Sequence::last).orElse(0L);
  }

  /** Passes on a message that was written for this machine, and only once. */
  public <T> Optional<Rejection> receive(Format<T> format, byte[] bytes, Consumer<T> handler) {
    return channel.open(
        bytes,
        envelope -> {
          byte[] message = envelope.message().toArray();
          if (envelope.partition() != partition || !format.matches(message) || !isNew(envelope)) {
            return Optional.of(Rejection.REPLAYED);
          }
          handler.accept(format.decode(message));
          return Optional.empty();
        });
  }

  public void toShards(Collection<Integer> shards, ToShard message) {
    Bytes bytes = Bytes.of(ToShard.FORMAT.encode(message));
    shards.forEach(shard -> send(topics.records(), shard, "", bytes));
  }

  /** Sends a plan to each shard that has some of its members, with those members. */
  public void toShards(Generation generation, Collection<PlanMember> members) {
    byShard(members)
        .forEach((shard, own) -> toShard(shard, generation, Bytes.EMPTY, own, List.of()));
  }

  /** Sends a plan to a shard, with the changes to what the shard has of an earlier one. */
  public void toShard(
      int shard, Generation generation, Bytes base, List<PlanMember> joins, List<Integer> exits) {
    PlanMembers.chunks(generation.id(), base, joins, List.of(), exits)
        .forEach(chunk -> toShards(List.of(shard), chunk));
    toShards(List.of(shard), generation);
  }

  public Map<Integer, List<PlanMember>> byShard(Collection<PlanMember> members) {
    Map<Integer, List<PlanMember>> byShard = new TreeMap<>();
    for (PlanMember member : members) {
      byShard
          .computeIfAbsent(
              service.partitions().ofStream(member.stream()), unused -> new ArrayList<>())
          .add(member);
    }
    return byShard;
  }

  /** Hands a controller's message to the shard of its stream, which checks it like any other. */
  public void toStream(String stream, byte[] message) {
    effects.send(topics.records(), service.partitions().ofStream(stream), stream, message);
  }

  public void toCoordinator(String route, ToCoordinator message) {
    Bytes bytes = Bytes.of(ToCoordinator.FORMAT.encode(message));
    send(topics.replies(), service.partitions().ofRoute(route), route, bytes);
  }

  public void toHome(long launch, FeedMessage message) {
    toCoordinator(Routes.homeOf(launch), new ToCoordinator.ForDerived(message));
  }

  public void toFeeder(int feeder, FeedMessage message) {
    send(
        topics.replies(),
        feeder,
        "",
        Bytes.of(ToCoordinator.FORMAT.encode(new ToCoordinator.ForDerived(message))));
  }

  public void toAllCoordinators(ToCoordinator message) {
    Bytes bytes = Bytes.of(ToCoordinator.FORMAT.encode(message));
    for (int to = 0; to < service.partitions().replies(); to++) {
      send(topics.replies(), to, "", bytes);
    }
  }

  /** How many messages this machine has ever sent to the transformer's roles. */
  public long sent() {
    return sent;
  }

  public void reportLoss() {
    toManager(new Command.Lost(partition));
  }

  public void toManager(Command command) {
    send(topics.commands(), 0, "", Bytes.of(Command.FORMAT.encode(command)));
  }

  /** The partitions of the requests topic that these parties read. */
  public Set<Integer> requestPartitionsOf(Collection<Bytes> parties) {
    Set<Integer> partitions = new TreeSet<>();
    parties.forEach(party -> partitions.add(service.partitions().ofController(party)));
    return partitions;
  }

  public void toControllers(Collection<Integer> partitions, Broadcast message) {
    byte[] bytes = Broadcast.FORMAT.encode(message);
    partitions.forEach(each -> toController(each, bytes));
  }

  public void toController(int requestPartition, byte[] message) {
    effects.send(topics.requests(), requestPartition, "", message);
  }

  public void toTrustees(byte[] message) {
    effects.send(topics.trustees(), 0, "", message);
  }

  public void toCatalog(String key, byte @Nullable [] entry) {
    effects.send(topics.catalog(), 0, key, entry);
  }

  public void toReceipts(ProofReceipt receipt) {
    effects.send(topics.receipts(), 0, receipt.key(), ProofReceipt.FORMAT.encode(receipt));
  }

  /** Writes a row, unless it is too large for Kafka. */
  public boolean result(Plan plan, BoundQuery query, Row row) {
    return result(
        plan.query(),
        Routes.launchOf(plan.route()),
        query,
        query.projection().encode(row, query.format()));
  }

  /** The same for a row that is encoded. */
  public boolean result(String name, long launch, Bound query, byte[] encoded) {
    if (encoded.length > Topics.MAX_MESSAGE_BYTES) {
      return false;
    }
    effects.sendRow(resultTopic(topics, name, query), name, Long.toString(launch), encoded);
    return true;
  }

  /** Avro rows get a topic of their own, so that each topic has one format and one Avro schema. */
  public static String resultTopic(Topics topics, String name, Bound query) {
    String own = topics.results() + "." + name.replaceAll("[^A-Za-z0-9_-]", "_");
    return Objects.requireNonNullElse(
        query.topic(), query.format() == ValueFormat.JSON ? topics.results() : own);
  }

  public void requestCommit() {
    effects.requestCommit();
  }

  private void send(String topic, int to, String key, Bytes message) {
    sequences.put(OWN, new Sequence(name, ++sent));
    effects.send(
        topic, to, key, channel.seal(new InternalChannel.Envelope(name, sent, to, message)));
  }

  private boolean isNew(InternalChannel.Envelope envelope) {
    String sender = envelope.sender();
    if (sender.equals(InternalChannel.ANALYST)) {
      return true;
    }
    if (envelope.sequence() <= sequences.get(Key.of(sender)).map(Sequence::last).orElse(0L)) {
      return false;
    }
    sequences.put(Key.of(sender), new Sequence(sender, envelope.sequence()));
    return true;
  }
}
