package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Table;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The open windows of one plan in one shard. */
public final class ShardWindows {
  /** Keeps a status message small. */
  private static final int MAX_MEMBERS_PER_SWEEP = 20_000;

  public enum Arrival {
    IN_TIME,
    LATE,
    EARLY
  }

  private final LivePlan plan;
  private final int shard;
  private final ServerOutbox outbox;
  private final ShardProtocol protocol;
  private final Table<OpenWindow> table;
  private final Map<String, PlanMember> members = new HashMap<>();
  private final NavigableMap<Long, OpenWindow> windows = new TreeMap<>();
  private long openedUntil;

  ShardWindows(
      LivePlan plan,
      int shard,
      ServerOutbox outbox,
      ShardProtocol protocol,
      Table<OpenWindow> table) {
    this.plan = plan;
    this.shard = shard;
    this.outbox = outbox;
    this.protocol = protocol;
    this.table = table;
    plan.members().forEach(member -> members.put(member.stream(), member));
  }

  public LivePlan plan() {
    return plan;
  }

  ShardProtocol protocol() {
    return protocol;
  }

  public Collection<OpenWindow> opened() {
    return List.copyOf(windows.values());
  }

  public PlanMember memberOf(String stream) {
    return Objects.requireNonNull(members.get(stream));
  }

  void restore(OpenWindow open) {
    windows.put(open.window().start(), open);
    openedUntil = Math.max(openedUntil, open.window().end());
  }

  void open(ToShard.Open message) {
    if (message.window().start() >= openedUntil) {
      save(new OpenWindow(plan.id(), message.window(), message.past(), 0, false));
    }
  }

  /** What a new record or report does to its stream in an open window. */
  public interface Step {
    void take(OpenWindow open, PlanMember member, StatusUpdate update);
  }

  /** Applies a step to the window that holds a tick, if that is open. */
  public Arrival offer(String stream, long lastTick, Step step) {
    long tickMillis = plan.disclosure().tickMillis();
    if (lastTick >= openedUntil / tickMillis) {
      return Arrival.EARLY;
    }
    long time = lastTick * tickMillis;
    Map.Entry<Long, OpenWindow> entry = windows.floorEntry(time);
    if (entry == null || time >= entry.getValue().window().end() || entry.getValue().closed()) {
      return Arrival.LATE;
    }
    OpenWindow open = entry.getValue();
    StatusUpdate update = new StatusUpdate();
    step.take(open, memberOf(stream), update);
    report(open, update, ToCoordinator.Milestone.NONE);
    return Arrival.IN_TIME;
  }

  /** Checks stored records against the oldest unswept windows. Returns the work that it took. */
  int sweep(int workBudget, long now) {
    int work = 0;
    for (OpenWindow open : List.copyOf(windows.values())) {
      if (work >= workBudget) {
        break;
      }
      if (!isSwept(open)) {
        work += sweep(open, Math.min(workBudget - work, MAX_MEMBERS_PER_SWEEP), now);
      }
    }
    return work;
  }

  boolean needsSweep() {
    return !windows.values().stream().allMatch(this::isSwept);
  }

  /** Catches up with the coordinator, and tells it again how far the window is. */
  void reopen(ToShard.Reopen message, long now) {
    OpenWindow open =
        windows.getOrDefault(
            message.window().start(),
            new OpenWindow(plan.id(), message.window(), message.past(), 0, false));
    sweep(message.closed() ? open.close() : open, 0, now);
  }

  void sumAgain(long start, BitSet set) {
    if (windows.containsKey(start)) {
      sum(start, set);
    } else {
      outbox.toCoordinator(plan.route(), new ToCoordinator.SumLost(plan.id(), start, shard));
    }
  }

  void close(long start) {
    OpenWindow open = windows.get(start);
    if (open != null && !open.closed()) {
      save(open.close());
      if (isSwept(open)) {
        report(open, new StatusUpdate(), ToCoordinator.Milestone.DONE);
      }
    }
  }

  void sum(long start, BitSet set) {
    OpenWindow open = windows.remove(start);
    if (open != null) {
      table.delete(open.key());
      protocol
          .drain(plan, open, shard, set)
          .ifPresent(
              part -> {
                outbox.toCoordinator(plan.route(), part);
                outbox.requestCommit();
              });
    }
  }

  /** Whether a record is part of a backlog, whose upload keeps past windows open. */
  boolean isBehind(Node head, long now) {
    return head.tick() < (now - plan.query().graceMillis()) / plan.disclosure().tickMillis();
  }

  void reportAdvance() {
    outbox.toCoordinator(plan.route(), new ToCoordinator.Advance(plan.id()));
  }

  private int sweep(OpenWindow open, int workBudget, long now) {
    StatusUpdate update = new StatusUpdate();
    int next = open.swept();
    while (next < plan.members().size() && update.work < workBudget) {
      protocol.sweep(plan, open, plan.members().get(next++), update);
    }
    protocol.workOff(plan, open, workBudget, update, now);
    OpenWindow after = open.sweptTo(next);
    save(after);
    ToCoordinator.Milestone milestone = ToCoordinator.Milestone.NONE;
    if (isSwept(after) && after.closed()) {
      milestone = ToCoordinator.Milestone.DONE;
    } else if (isSwept(after) && after.past()) {
      milestone = ToCoordinator.Milestone.SWEPT;
    }
    report(after, update, milestone);
    return update.work;
  }

  private void report(OpenWindow open, StatusUpdate found, ToCoordinator.Milestone milestone) {
    if (milestone == ToCoordinator.Milestone.DONE) {
      outbox.requestCommit();
    }
    if (milestone != ToCoordinator.Milestone.NONE
        || !found.complete.isEmpty()
        || !found.excluded.isEmpty()) {
      outbox.toCoordinator(
          plan.route(),
          new ToCoordinator.Status(
              plan.id(),
              open.window().start(),
              shard,
              found.complete,
              found.excluded,
              found.outOfBudget,
              milestone,
              found.proving));
    }
  }

  private boolean isSwept(OpenWindow open) {
    return open.swept() == plan.members().size() && !protocol.hasBacklog(open);
  }

  private void save(OpenWindow open) {
    restore(open);
    table.put(open.key(), open);
  }
}
