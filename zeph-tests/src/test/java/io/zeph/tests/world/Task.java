package io.zeph.tests.world;

import io.zeph.server.internal.coordinator.Coordinator;
import io.zeph.server.internal.manager.Manager;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.shard.Shard;
import io.zeph.shared.internal.message.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** One of the transformer's machines on one partition, with exactly-once commits. */
public final class Task implements Effects {
  interface Factory {
    Machine create(Task task, long now);
  }

  private final Logs logs;
  private final List<Logs.Message> input;
  private final Factory factory;
  private final ServerCounters counters;
  private final MemoryStore state = new MemoryStore();
  private final MemoryStore records = new MemoryStore();
  private final List<Logs.Message> uncommitted = new ArrayList<>();
  private Machine machine;
  private int position;
  private int committedPosition;

  Task(Logs logs, List<Logs.Message> input, ServerCounters counters, Factory factory) {
    this.logs = logs;
    this.input = input;
    this.counters = counters;
    this.factory = factory;
  }

  /** The policy manager, and then the shard and the coordinator of each partition. */
  public static List<Task> startAll(ServiceContext service, Logs logs, long now) {
    Topics topics = service.topics();
    List<Task> tasks = new ArrayList<>();
    BiConsumer<List<Logs.Message>, Factory> add =
        (input, factory) -> tasks.add(new Task(logs, input, service.counters(), factory));
    add.accept(
        logs.partition(topics.commands(), 0),
        (task, time) ->
            new Manager(service, task.state, task, Protocols::forManager, Protocols::forPlanner));
    for (int i = 0; i < service.partitions().records(); i++) {
      int partition = i;
      add.accept(
          logs.partition(topics.records(), partition),
          (task, time) ->
              new Shard(service, partition, task.records, task.state, task, Protocols::forShard));
      add.accept(
          logs.partition(topics.replies(), partition),
          (task, time) ->
              new Coordinator(
                  service, partition, task.state, task, time, Protocols::forCoordinator));
    }
    for (Task task : tasks) {
      task.start(now);
      task.commit();
    }
    return tasks;
  }

  public MemoryStore state() {
    return state;
  }

  public MemoryStore records() {
    return records;
  }

  /** The number of input messages that it has read. */
  public int position() {
    return position;
  }

  public void seek(int next) {
    position = next;
  }

  public boolean isUp() {
    return machine != null;
  }

  public void start(long now) {
    machine = factory.create(this, now);
  }

  /** Loses everything since the last commit. */
  public void crash() {
    machine = null;
    state.rollBack();
    records.rollBack();
    uncommitted.clear();
    position = committedPosition;
  }

  public boolean hasInput() {
    return isUp() && position < input.size();
  }

  /** Handles the next message, if there is one. */
  public boolean consume(long now) {
    if (!hasInput()) {
      return false;
    }
    machine
        .handle(input.get(position++).value(), now)
        .ifPresent(reason -> counters.add(ServerCounters.Event.RECORDS_REJECTED, reason.code(), 1));
    return true;
  }

  /** Skips all that waits in its input, as when that has expired, and finds the gap. */
  public void loseInput(long now) {
    position = input.size();
    machine.onLoss(now);
  }

  /** Does a step of the work that is due, if there is any. */
  public boolean tick(long now) {
    if (dueAt() > now) {
      return false;
    }
    machine.tick(now);
    return true;
  }

  public long dueAt() {
    return isUp() ? machine.dueAt() : Machine.NEVER;
  }

  public boolean isOnlyGathering() {
    return isUp() && machine.isOnlyGathering();
  }

  public void commit() {
    state.commit();
    records.commit();
    uncommitted.forEach(logs::append);
    uncommitted.clear();
    committedPosition = position;
  }

  @Override
  public void send(String topic, Integer partition, String key, byte[] value) {
    uncommitted.add(new Logs.Message(topic, partition, key, value));
  }

  @Override
  public void requestCommit() {}
}
