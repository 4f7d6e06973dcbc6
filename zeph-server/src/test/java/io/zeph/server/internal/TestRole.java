package io.zeph.server.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One role with a store in memory. The test plays every other role, and reads what this one sends.
 */
public final class TestRole implements Effects {
  public interface Factory {
    Machine create(Store state, Store records, Effects effects, long now);
  }

  private record Sent(String topic, Bytes value) {}

  private static final class MapStore implements Store {
    final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

    @Override
    public byte[] get(byte[] key) {
      return entries.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
      entries.put(key, value);
    }

    @Override
    public void delete(byte[] key) {
      entries.remove(key);
    }

    @Override
    public void scan(byte[] first, byte[] last, Visitor visitor) {
      for (Map.Entry<byte[], byte[]> entry : entries.tailMap(first, true).entrySet()) {
        if (Arrays.compareUnsigned(entry.getKey(), last) > 0
            || !visitor.visit(entry.getKey(), entry.getValue())) {
          return;
        }
      }
    }
  }

  private final MapStore state = new MapStore();
  private final MapStore records = new MapStore();
  private final List<Sent> sent = new ArrayList<>();
  private final Deque<byte[]> input = new ArrayDeque<>();
  private final String topic;
  private final Factory factory;
  private final ServerOutbox peer;
  private Machine machine;
  private long now;

  /** Takes the topic that the role reads. */
  public TestRole(ServiceContext service, String topic, long now, Factory factory) {
    this.topic = topic;
    this.factory = factory;
    this.now = now;
    this.peer = new ServerOutbox(service, "peer", 0, new MapStore(), this);
    restart();
  }

  /** Forgets all that is not in the stores. */
  public void restart() {
    machine = factory.create(state, records, this, now);
  }

  /** Sends as another of the transformer's roles. */
  public void receive(Consumer<ServerOutbox> sender) {
    sender.accept(peer);
    runAt(now);
  }

  /** Sends as an outside party. */
  public Optional<Rejection> offer(byte[] message) {
    Optional<Rejection> rejection = machine.handle(message, now);
    runAt(now);
    return rejection;
  }

  /** Sets the clock, and lets the role do all that is due. */
  public void runAt(long millis) {
    now = millis;
    while (!input.isEmpty() || machine.dueAt() <= now) {
      if (input.isEmpty()) {
        machine.tick(now);
      } else {
        assertThat(machine.handle(input.remove(), now)).isEmpty();
      }
    }
  }

  /** Stops at every deadline on the way, as a process does that is running all the time. */
  public void runUntil(long millis) {
    while (machine.dueAt() < millis) {
      runAt(Math.max(now, machine.dueAt()));
    }
    runAt(millis);
  }

  /** Removes and returns what was sent to a topic. */
  public List<byte[]> take(String from) {
    List<byte[]> taken =
        sent.stream()
            .filter(each -> each.topic().equals(from))
            .map(each -> each.value().toArray())
            .toList();
    sent.removeIf(each -> each.topic().equals(from));
    return taken;
  }

  /** The same for the messages of one format, dropping the others. */
  public <T> List<T> take(String from, Format<T> format) {
    return take(from).stream().filter(format::matches).map(format::decode).toList();
  }

  /** The same for messages to another of the transformer's roles. */
  public <T> List<T> takeInternal(String from, Format<T> format) {
    return take(from).stream()
        .map(bytes -> InternalChannel.Envelope.FORMAT.decodeTagged(bytes).message().toArray())
        .map(format::decode)
        .toList();
  }

  /** Whether the state store has a value of any of these tables. */
  public boolean stores(FormatId... tables) {
    return Stream.of(tables)
        .anyMatch(
            table -> state.entries.keySet().stream().anyMatch(key -> key[0] == table.letter()));
  }

  @Override
  public void send(String to, Integer partition, String key, byte[] value) {
    if (to.equals(topic)) {
      input.add(value);
    } else {
      sent.add(new Sent(to, value == null ? Bytes.EMPTY : Bytes.of(value)));
    }
  }

  @Override
  public void requestCommit() {}
}
