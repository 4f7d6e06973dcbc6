package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.roster.LivePlans;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** The plans that have streams in one shard, with their open windows. */
public final class ShardPlans {
  private static final int SWEEP_BUDGET = 10_000;
  private static final long ADVANCE_REPORT_MILLIS = 100;

  private final int shard;
  private final ServerCounters counters;
  private final ServerOutbox outbox;
  private final Function<Protocol, ShardProtocol> protocols;
  private final LivePlans plans;
  private final Table<OpenWindow> table;
  private final Table<ShardWindows.OpenedUntil> ends;
  private final Map<Bytes, ShardWindows> byPlan = new HashMap<>();
  private final StreamSeats seats;
  private final Set<ShardWindows> unswept = new LinkedHashSet<>();

  /** Plans with a stream that has sent old records since the coordinator was last told. */
  private final Set<ShardWindows> advanced = new LinkedHashSet<>();

  /** Plans with complete streams whose requests are still being gathered. */
  private final Set<ShardWindows> gathering = new LinkedHashSet<>();

  private long advanceReportedAt;

  ShardPlans(
      ServiceContext service,
      int shard,
      Store state,
      StreamMaps maps,
      ServerOutbox outbox,
      Function<Protocol, ShardProtocol> protocols) {
    this.seats = new StreamSeats(maps);
    this.shard = shard;
    this.counters = service.counters();
    this.outbox = outbox;
    this.protocols = protocols;
    this.plans = new LivePlans(service, state);
    this.table = new Table<>(state, FormatId.OPEN_WINDOW, OpenWindow.class);
    this.ends = new Table<>(state, FormatId.OPENED_UNTIL, ShardWindows.OpenedUntil.class);
  }

  /** Reads the stored plans and windows, once the protocols exist. */
  void restore() {
    plans.all().forEach(this::index);
    for (OpenWindow open : table.all()) {
      withPlan(open.plan(), windows -> windows.resume(open));
      withPlan(open.plan(), unswept::add);
    }
  }

  /**
   * Offers a stream's new message to each of its plans under a protocol. The message is late if
   * some group has passed its time, in whichever generation.
   */
  public void offer(
      String stream, ShardProtocol protocol, Function<ShardWindows, ShardWindows.Arrival> offer) {
    List<String> passed = new ArrayList<>(0);
    List<String> taken = new ArrayList<>(1);
    for (ShardWindows windows : of(stream)) {
      if (windows.protocol().equals(protocol)) {
        switch (offer.apply(windows)) {
          case IN_TIME -> taken.add(windows.plan().route());
          case LATE -> passed.add(windows.plan().route());
          case EARLY -> {}
        }
        if (windows.isGathering()) {
          gathering.add(windows);
        }
      }
    }
    if (!passed.isEmpty() && !Set.copyOf(taken).containsAll(passed)) {
      counters.count(ServerCounters.Event.RECORDS_LATE);
    }
  }

  /** Gives a plan's windows a turn in the next step. */
  public void requestSweep(ShardWindows windows) {
    unswept.add(windows);
  }

  /** Under every protocol, a device's records show whether it is uploading a backlog. */
  void noteBacklog(String stream, Node head, long now) {
    for (StreamSeats.Listing listing :
        seats.of(stream)) { // Any generation tells the coordinator of the group.
      ShardWindows windows = listing.generations().get(listing.generations().size() - 1);
      if (windows.isBehind(head, now)) {
        advanced.add(windows);
      }
    }
  }

  void onAnnotation(Annotation annotation, long now) {
    of(annotation.stream())
        .forEach(windows -> windows.protocol().onAnnotation(windows, annotation, now));
  }

  void onRevocations(long now) {
    byPlan.values().forEach(windows -> windows.protocol().onRevocations(windows, now));
  }

  /** Takes a message about plans and windows. */
  void apply(ToShard message, long now) {
    if (message instanceof PlanMembers members) {
      plans.add(members);
    } else if (message instanceof Generation generation) {
      plans.install(generation).ifPresent(this::index);
    } else if (message instanceof ToShard.Open open) {
      withPlan(open.plan(), windows -> windows.open(open));
      withPlan(open.plan(), unswept::add);
    } else if (message instanceof ToShard.Close close) {
      withPlan(close.plan(), windows -> windows.close(close.windowStart()));
    } else if (message instanceof ToShard.Sum sum) {
      BitSet set = BitSet.valueOf(sum.set().asBuffer());
      withPlan(sum.plan(), windows -> windows.sum(sum.windowStart(), set));
    } else if (message instanceof ToShard.Reopen reopen) {
      withPlan(reopen.plan(), windows -> windows.reopen(reopen, now));
      withPlan(reopen.plan(), unswept::add);
    } else if (message instanceof ToShard.SumAgain sum) {
      BitSet set = BitSet.valueOf(sum.set().asBuffer());
      withPlan(sum.plan(), windows -> windows.sumAgain(sum.windowStart(), set));
    } else if (message instanceof ToShard.Sweep sweep) {
      withPlan(sweep.plan(), windows -> windows.sweepAgain(sweep));
      withPlan(sweep.plan(), unswept::add);
    } else if (message instanceof ToShard.Flush flush) {
      outbox.toCoordinator(
          flush.route(), new ToCoordinator.Flushed(flush.plan(), flush.windowStart(), shard));
    } else if (message instanceof ToShard.Drop drop) {
      withPlan(drop.plan(), this::drop);
    }
  }

  void tick(long now) {
    gathering.forEach(ShardWindows::sendGathered);
    gathering.clear();
    int workBudget = SWEEP_BUDGET;
    while (workBudget > 0 && !unswept.isEmpty()) {
      ShardWindows windows = unswept.iterator().next();
      unswept.remove(windows);
      workBudget -= 1 + windows.sweep(workBudget, now);
      if (windows.needsSweep()) {
        unswept.add(windows);
      }
    }
    if (!advanced.isEmpty() && Math.abs(now - advanceReportedAt) >= ADVANCE_REPORT_MILLIS) {
      advanced.forEach(ShardWindows::reportAdvance);
      advanced.clear();
      advanceReportedAt = now;
    }
  }

  /** Whether nothing is due but requests that may wait for more of their kind. */
  boolean isOnlyGathering() {
    return unswept.isEmpty() && !gathering.isEmpty();
  }

  long dueAt() {
    if (!unswept.isEmpty() || !gathering.isEmpty()) {
      return 0;
    }
    return advanced.isEmpty() ? Machine.NEVER : advanceReportedAt + ADVANCE_REPORT_MILLIS;
  }

  void withPlan(Bytes plan, Consumer<ShardWindows> action) {
    ShardWindows windows = byPlan.get(plan);
    if (windows != null) {
      action.accept(windows);
    }
  }

  private List<ShardWindows> of(String stream) {
    List<ShardWindows> having = new ArrayList<>(2);
    for (StreamSeats.Listing listing : seats.of(stream)) {
      for (ShardWindows windows : listing.generations()) {
        if (StreamSeats.at(windows.plan(), listing.seat(), stream) != null) {
          having.add(windows);
        }
      }
    }
    return having;
  }

  private void index(LivePlan plan) {
    ShardWindows windows =
        new ShardWindows(
            plan, shard, outbox, protocols.apply(plan.plan().protocol()), table, ends, seats);
    byPlan.put(plan.id(), windows);
    seats.add(windows);
  }

  private void drop(ShardWindows windows) {
    LivePlan plan = windows.plan();
    seats.remove(windows);
    gathering.remove(windows);
    byPlan.remove(plan.id());
    unswept.remove(windows);
    advanced.remove(windows);
    ends.delete(Key.of(plan.id()));
    plans.remove(plan);
  }
}
