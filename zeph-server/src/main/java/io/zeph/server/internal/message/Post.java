package io.zeph.server.internal.message;

import io.zeph.server.internal.result.Row;
import io.zeph.server.internal.result.ValueFormat;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Service;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Topics;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Addresses, encodes and sends one machine's messages. */
public final class Post {
  private final Topics topics;
  private final Effects effects;
  private final InternalChannel channel;

  public Post(Service service, Effects effects) {
    this.topics = service.topics();
    this.effects = effects;
    this.channel = new InternalChannel(service);
  }

  public InternalChannel channel() {
    return channel;
  }

  public void toShards(Collection<Integer> shards, ToShard message) {
    byte[] bytes = channel.seal(ToShard.FORMAT, message);
    shards.forEach(shard -> effects.send(topics.records(), shard, "", bytes));
  }

  public void toCoordinator(String route, ToCoordinator message) {
    effects.send(topics.replies(), null, route, channel.seal(ToCoordinator.FORMAT, message));
  }

  public void toManager(Command command) {
    effects.send(topics.commands(), 0, "", channel.seal(Command.FORMAT, command));
  }

  public void toControllers(Collection<Integer> partitions, Broadcast message) {
    byte[] bytes = Broadcast.FORMAT.encode(message);
    partitions.forEach(partition -> toController(partition, bytes));
  }

  public void toController(int partition, byte[] message) {
    effects.send(topics.requests(), partition, "", message);
  }

  public void toCatalog(String key, byte @Nullable [] entry) {
    effects.send(topics.catalog(), 0, key, entry);
  }

  /** Writes a row, unless it is too large for Kafka. */
  public boolean result(String name, BoundQuery query, Row row) {
    byte[] encoded = query.projection().encode(row, query.format());
    if (encoded.length > Topics.MAX_MESSAGE_BYTES) {
      return false;
    }
    effects.send(resultTopic(topics, name, query), null, name, encoded);
    return true;
  }

  /** Avro rows get a topic of their own, so that each topic has one format and one Avro schema. */
  public static String resultTopic(Topics topics, String name, BoundQuery query) {
    String own = topics.results() + "." + name.replaceAll("[^A-Za-z0-9_-]", "_");
    return Objects.requireNonNullElse(
        query.topic(), query.format() == ValueFormat.JSON ? topics.results() : own);
  }

  public void hurry() {
    effects.hurry();
  }
}
