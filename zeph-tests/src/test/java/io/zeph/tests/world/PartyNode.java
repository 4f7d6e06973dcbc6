package io.zeph.tests.world;

import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.runtime.PartyRuntime;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A host of controllers or a trustee on a real SQLite ledger, driven as its Kafka shell drives it.
 */
public abstract class PartyNode<S extends PartyRuntime<?>> implements AutoCloseable {
  private final World world;
  private final String topic;
  private final Supplier<S> opener;
  private final Database database;
  private S host;
  private Predicate<byte[]> diesBefore = message -> false;

  PartyNode(World world, Database database, String topic, Supplier<S> opener) {
    this.world = world;
    this.database = database;
    this.topic = topic;
    this.opener = opener;
    start();
  }

  public S host() {
    return host;
  }

  public boolean isUp() {
    return host != null;
  }

  public final void start() {
    diesBefore = message -> false;
    host = opener.get();
  }

  public void crash() {
    host.close();
    host = null;
  }

  /** Crashes when it is about to read the first message of some kind. */
  public void crashBefore(Predicate<byte[]> kind) {
    diesBefore = kind;
  }

  /** Reads all that is new and sends its answers. Returns whether it did anything. */
  public boolean step() {
    boolean worked = isUp() && deliverOutbox();
    for (int partition = 0; isUp() && partition < world.logs().partitions(topic); partition++) {
      List<Logs.Message> log = world.logs().partition(topic, partition);
      int from = host.positions().getOrDefault(partition, 0L).intValue();
      List<byte[]> batch =
          log.subList(from, log.size()).stream()
              .map(Logs.Message::value)
              .takeWhile(diesBefore.negate())
              .toList();
      if (from < log.size()) {
        host.process(batch, world.now()).forEach(this::send);
        host.advance(Map.of(partition, (long) from + batch.size()));
        worked = true;
      }
      if (from + batch.size() < log.size()) {
        crash();
      }
    }
    if (dueAt() <= world.now()) {
      host.process(List.of(), world.now()).forEach(this::send);
      worked = true;
    }
    return worked;
  }

  long dueAt() {
    return isUp() ? host.dueAt() : Long.MAX_VALUE;
  }

  @Override
  public void close() {
    if (isUp()) {
      crash();
    }
    database.close();
  }

  boolean deliverOutbox() {
    List<LedgerOutbox.Entry> entries = host.outbox();
    entries.forEach(entry -> send(entry.message()));
    if (!entries.isEmpty()) {
      host.delivered(entries.get(entries.size() - 1).id());
    }
    return !entries.isEmpty();
  }

  private void send(io.zeph.party.internal.ledger.OutgoingRecord message) {
    world.logs().append(message.topic(), message.key(), message.value().toArray());
  }
}
