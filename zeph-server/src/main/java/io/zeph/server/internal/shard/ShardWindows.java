package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The open windows of one plan in one shard. */
public final class ShardWindows {
  /** Keeps a status message small. */
  private static final int MAX_MEMBERS_PER_SWEEP = 20_000;

  public enum Arrival {
    IN_TIME,
    LATE,
    EARLY
  }

  /** Stored, since a plan with dormant windows may have no open one to tell it. */
  record OpenedUntil(long millis) {}

  private final LivePlan plan;
  private final int shard;
  private final ServerOutbox outbox;
  private final ShardProtocol protocol;
  private final Table<OpenWindow> table;
  private final Table<OpenedUntil> ends;
  private final StreamSeats seats;
  private final Set<Long> gathering = new TreeSet<>();
  private final NavigableMap<Long, OpenWindow> windows = new TreeMap<>();
  private long openedUntil;

  /** For the next step. Most leave it empty, and it then serves again. */
  private StatusUpdate blank = new StatusUpdate();

  ShardWindows(
      LivePlan plan,
      int shard,
      ServerOutbox outbox,
      ShardProtocol protocol,
      Table<OpenWindow> table,
      Table<OpenedUntil> ends,
      StreamSeats seats) {
    this.seats = seats;
    this.plan = plan;
    this.shard = shard;
    this.outbox = outbox;
    this.protocol = protocol;
    this.table = table;
    this.ends = ends;
    openedUntil = ends.get(Key.of(plan.id())).map(OpenedUntil::millis).orElse(0L);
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
    return Objects.requireNonNull(seats.memberOf(plan, stream));
  }

  /**
   * Takes a stored window. What it had gathered is lost, so it is swept again unless it has closed.
   */
  void resume(OpenWindow open) {
    restore(open.closed() ? open : open.sweptTo(0));
  }

  private void restore(OpenWindow open) {
    windows.put(open.window().start(), open);
    openedUntil = Math.max(openedUntil, open.window().end());
  }

  void open(ToShard.Open message) {
    // Newer time-zone data can move a start back into the window before.
    if (message.window().middle() >= openedUntil) {
      save(new OpenWindow(plan.id(), message.window(), message.past(), 0, false, 0));
    }
  }

  /** What a new record or report does to its stream in an open window. */
  public interface Step {
    void take(OpenWindow open, PlanMember member, StatusUpdate update);
  }

  /** What a stream's stored records amount to in a window that has closed. */
  public enum LateRecords {
    INCOMPLETE,
    USABLE,
    UNUSABLE
  }

  /**
   * Applies a step to the window that holds a tick, if that is open. If it has closed, and the
   * stream has now sent all of it, the coordinator is told: the window may be dormant.
   */
  public Arrival offer(
      String stream, long lastTick, Step step, Function<Window, LateRecords> late) {
    long tickMillis = plan.disclosure().tickMillis();
    if (lastTick >= openedUntil / tickMillis) {
      return Arrival.EARLY;
    }
    long time = lastTick * tickMillis;
    OpenWindow open = latestFrom(time);
    if (open == null || time >= open.window().end() || open.closed()) {
      reportLate(memberOf(stream), plan.disclosure().windows().at(time), late);
      return Arrival.LATE;
    }
    apply(open, stream, step);
    return Arrival.IN_TIME;
  }

  private @Nullable OpenWindow latestFrom(long time) {
    Map.Entry<Long, OpenWindow> entry = windows.floorEntry(time);
    return entry == null ? null : entry.getValue();
  }

  /** Applies a step to an open window, and tells the coordinator what has changed. */
  void apply(OpenWindow open, String stream, Step step) {
    StatusUpdate update = blank;
    step.take(open, memberOf(stream), update);
    if (update.gathered) {
      gathering.add(open.window().start());
    }
    if (update.hasNews()) {
      blank = new StatusUpdate();
      report(open, update, ToCoordinator.Milestone.NONE);
    } else {
      update.clear();
    }
  }

  boolean isGathering() {
    return !gathering.isEmpty();
  }

  void sendGathered() {
    gathering.stream()
        .map(windows::get)
        .filter(Objects::nonNull)
        .forEach(
            open -> report(open, flush(open, new StatusUpdate()), ToCoordinator.Milestone.NONE));
    gathering.clear();
  }

  private StatusUpdate flush(OpenWindow open, StatusUpdate update) {
    protocol.flush(plan, open, update);
    return update;
  }

  private void reportLate(PlanMember member, Window window, Function<Window, LateRecords> late) {
    boolean recovers = plan.plan().lateMillis() > 0 && plan.plan().covers(window);
    LateRecords found = recovers ? late.apply(window) : LateRecords.INCOMPLETE;
    if (found != LateRecords.INCOMPLETE) {
      outbox.toCoordinator(
          plan.route(),
          new ToCoordinator.Late(
              plan.id(), window.start(), member.index(), found == LateRecords.USABLE));
    }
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
    OpenWindow open = inAttempt(message.window(), message.past(), message.attempt());
    // From the start, since the lost message may have been a Sweep.
    sweep((message.closed() ? open.close() : open).sweptTo(0), 0, now);
  }

  void sweepAgain(ToShard.Sweep message) {
    save(inAttempt(message.window(), true, message.attempt()).close().sweptTo(0));
  }

  /** An earlier attempt is still here only if its {@code Sum} was lost. */
  private OpenWindow inAttempt(Window window, boolean past, int attempt) {
    OpenWindow open = windows.get(window.start());
    if (open != null && open.attempt() == attempt) {
      return open;
    }
    sum(window.start(), new BitSet());
    return new OpenWindow(plan.id(), window, past, 0, false, attempt);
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
      protocol.subtotal(open, shard).ifPresent(sum -> outbox.toCoordinator(plan.route(), sum));
      report(
          open,
          flush(open, new StatusUpdate()),
          isSwept(open) ? ToCoordinator.Milestone.DONE : ToCoordinator.Milestone.NONE);
    }
  }

  void sum(long start, BitSet set) {
    OpenWindow open = windows.remove(start);
    if (open != null) {
      table.delete(open.key());
      if (open.window().end() == openedUntil) {
        ends.put(Key.of(plan.id()), new OpenedUntil(openedUntil));
      }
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
    for (Iterator<PlanMember> rest = plan.members().after(next);
        rest.hasNext() && update.work < workBudget;
        next++) {
      protocol.sweep(plan, open, rest.next(), update);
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
    report(after, flush(open, update), milestone);
    return update.work;
  }

  private void report(OpenWindow open, StatusUpdate found, ToCoordinator.Milestone milestone) {
    if (milestone == ToCoordinator.Milestone.DONE) {
      outbox.requestCommit();
    }
    if (milestone != ToCoordinator.Milestone.NONE || found.hasNews()) {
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
              found.proving,
              found.idle,
              found.postponed,
              open.attempt()));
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
