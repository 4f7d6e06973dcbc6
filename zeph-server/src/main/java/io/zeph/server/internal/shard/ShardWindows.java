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
final class ShardWindows {
  /** Keeps a status message small. */
  private static final int MAX_SEATS_PER_SWEEP = 20_000;

  enum Arrival {
    IN_TIME,
    LATE,
    EARLY
  }

  private final LivePlan plan;
  private final int shard;
  private final ServerOutbox outbox;
  private final ShardProtocol tallier;
  private final Table<OpenWindow> table;
  private final Map<String, PlanMember> seats = new HashMap<>();
  private final NavigableMap<Long, OpenWindow> windows = new TreeMap<>();
  private long openedUntil;

  ShardWindows(
      LivePlan plan,
      int shard,
      ServerOutbox outbox,
      ShardProtocol tallier,
      Table<OpenWindow> table) {
    this.plan = plan;
    this.shard = shard;
    this.outbox = outbox;
    this.tallier = tallier;
    this.table = table;
    plan.seats().forEach(seat -> seats.put(seat.stream(), seat));
  }

  LivePlan plan() {
    return plan;
  }

  Collection<OpenWindow> opened() {
    return List.copyOf(windows.values());
  }

  PlanMember seatOf(String stream) {
    return Objects.requireNonNull(seats.get(stream));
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

  /** What a new record or report does to its stream's place in an open window. */
  interface Step {
    void take(OpenWindow open, PlanMember seat, StatusUpdate findings);
  }

  /** Takes a step in the window of a tick, if that is open. */
  Arrival offer(String stream, long lastTick, Step step) {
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
    StatusUpdate findings = new StatusUpdate();
    step.take(open, seatOf(stream), findings);
    report(open, findings, ToCoordinator.Milestone.NONE);
    return Arrival.IN_TIME;
  }

  /** Checks stored records against the oldest unswept windows. Returns the work that it took. */
  int sweep(int allowance) {
    int work = 0;
    for (OpenWindow open : List.copyOf(windows.values())) {
      if (work >= allowance) {
        break;
      }
      if (!isSwept(open)) {
        work += sweep(open, Math.min(allowance - work, MAX_SEATS_PER_SWEEP));
      }
    }
    return work;
  }

  boolean needsSweep() {
    return !windows.values().stream().allMatch(this::isSwept);
  }

  /** Catches up with the coordinator, and tells it again how far the window is. */
  void reopen(ToShard.Reopen message) {
    OpenWindow open =
        windows.getOrDefault(
            message.window().start(),
            new OpenWindow(plan.id(), message.window(), message.past(), 0, false));
    sweep(message.closed() ? open.close() : open, 0);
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
      tallier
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

  private int sweep(OpenWindow open, int allowance) {
    StatusUpdate findings = new StatusUpdate();
    int next = open.swept();
    while (next < plan.seats().size() && findings.work < allowance) {
      tallier.sweep(plan, open, plan.seats().get(next++), findings);
    }
    tallier.workOff(plan, open, allowance, findings);
    OpenWindow after = open.sweptTo(next);
    save(after);
    ToCoordinator.Milestone milestone = ToCoordinator.Milestone.NONE;
    if (isSwept(after) && after.closed()) {
      milestone = ToCoordinator.Milestone.DONE;
    } else if (isSwept(after) && after.past()) {
      milestone = ToCoordinator.Milestone.SWEPT;
    }
    report(after, findings, milestone);
    return findings.work;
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
    return open.swept() == plan.seats().size() && !tallier.hasBacklog(open);
  }

  private void save(OpenWindow open) {
    restore(open);
    table.put(open.key(), open);
  }
}
