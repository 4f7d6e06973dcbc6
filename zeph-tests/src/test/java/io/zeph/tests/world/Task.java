package io.zeph.tests.world;

import io.zeph.server.internal.runtime.Counters;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import java.util.ArrayList;
import java.util.List;

/** One of the transformer's machines on one partition, with exactly-once commits. */
public final class Task implements Effects {
  interface Factory {
    Machine create(Task task, long now);
  }

  private final Logs logs;
  private final List<Logs.Message> input;
  private final Factory factory;
  private final Counters counters;
  private final MemoryStore state = new MemoryStore();
  private final MemoryStore records = new MemoryStore();
  private final List<Logs.Message> uncommitted = new ArrayList<>();
  private Machine machine;
  private int position;
  private int committedPosition;

  Task(Logs logs, List<Logs.Message> input, Counters counters, Factory factory) {
    this.logs = logs;
    this.input = input;
    this.counters = counters;
    this.factory = factory;
  }

  public MemoryStore state() {
    return state;
  }

  public MemoryStore records() {
    return records;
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

  /** Handles the next message, if there is one. */
  public boolean consume(long now) {
    if (!isUp() || position == input.size()) {
      return false;
    }
    machine
        .handle(input.get(position++).value(), now)
        .ifPresent(reason -> counters.add(Counters.Event.RECORDS_REJECTED, reason.code(), 1));
    return true;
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
  public void hurry() {}
}
