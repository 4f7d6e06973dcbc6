package io.zeph.tests.fuzz;

import io.zeph.server.internal.coordinator.Coordinator;
import io.zeph.server.internal.manager.Manager;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.shard.Shard;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.World;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A transformer's roles on a world's stores, which roll back after each input. */
final class Machines implements Effects {
  private static final int MOST_STEPS = 10_000;

  private final World world;
  private final Map<String, Machine> machines = new LinkedHashMap<>();
  private final Deque<Logs.Message> inFlight = new ArrayDeque<>();

  Machines(World world) {
    this.world = world;
  }

  /** Takes a message through every deadline, and says whether it was accepted. */
  boolean play(Logs.Message message) {
    long now = world.now();
    start(now);
    try {
      boolean accepted = machineOf(message).handle(message.value(), now).isEmpty();
      runUntilQuiet(now);
      runUntilQuiet(now + Scene.MINUTE + 10_000);
      runUntilQuiet(now + Scene.MINUTE + 20_000);
      return accepted;
    } finally {
      inFlight.clear();
      world.tasks().forEach(Task::crash);
    }
  }

  Logs.Message toShard(String stream, byte[] value) {
    return new Logs.Message(
        world.topics().records(), world.service().partitions().ofStream(stream), stream, value);
  }

  Logs.Message toCoordinator(String route, byte[] value) {
    return new Logs.Message(
        world.topics().replies(), world.service().partitions().ofRoute(route), route, value);
  }

  @Override
  public void send(String topic, Integer partition, String key, byte[] value) {
    if (machines.containsKey(topic + partition)) {
      inFlight.add(new Logs.Message(topic, partition, key, value));
    }
  }

  @Override
  public void requestCommit() {}

  private void start(long now) {
    ServiceContext service = world.service();
    Iterator<Task> tasks = world.tasks().iterator();
    machines.put(
        world.topics().commands() + 0,
        new Manager(
            service, tasks.next().state(), this, Protocols::forManager, Protocols::forPlanner));
    for (int i = 0; i < world.partitions(); i++) {
      Task shard = tasks.next();
      machines.put(
          world.topics().records() + i,
          new Shard(service, i, shard.records(), shard.state(), this, Protocols::forShard));
      machines.put(
          world.topics().replies() + i,
          new Coordinator(service, i, tasks.next().state(), this, now, Protocols::forCoordinator));
    }
  }

  private Machine machineOf(Logs.Message message) {
    return machines.get(message.topic() + message.partition());
  }

  private void runUntilQuiet(long now) {
    for (int step = 0; step < MOST_STEPS; step++) {
      Logs.Message message = inFlight.poll();
      if (message != null) {
        machineOf(message).handle(message.value(), now);
        continue;
      }
      List<Machine> due = machines.values().stream().filter(each -> each.dueAt() <= now).toList();
      if (due.isEmpty()) {
        return;
      }
      due.forEach(machine -> machine.tick(now));
    }
    throw new AssertionError("one message keeps the transformer busy without end");
  }
}
