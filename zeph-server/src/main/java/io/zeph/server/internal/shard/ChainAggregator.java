package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings tallies up to date, and tells controllers and coordinators when one is final. */
final class ChainAggregator implements ShardProtocol {
  /** Long windows are added up in steps of about this many records, not all at their end. */
  private static final int FOLD_EVERY = 64;

  /** Beyond this, streams are read back from the log instead of being followed in memory. */
  private static final int MAX_VALUES_FOLLOWED = 1 << 21;

  private record WindowId(Bytes plan, long start) {}

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final StreamRegistry enrolments;
  private final RecordLog log;
  private final Table<PartialAggregate> table;
  private final Map<WindowId, AggregateCache> caches = new HashMap<>();
  private int valuesFollowed;

  ChainAggregator(
      ServiceContext service,
      ServerOutbox outbox,
      StreamRegistry enrolments,
      RecordLog log,
      Store state) {
    this.service = service;
    this.outbox = outbox;
    this.enrolments = enrolments;
    this.log = log;
    this.table = new Table<>(state, FormatId.TALLY, PartialAggregate.class);
  }

  /** Takes note of a new record of the window, which is already in the log. */
  void onRecord(
      LivePlan plan, OpenWindow open, PlanMember seat, CipherRecord record, StatusUpdate findings) {
    Node head = record.head().node();
    long lastTick = open.window().end() / plan.disclosure().tickMillis();
    ChainWalk walk = walkUpTo(plan, open, seat, record);
    if (walk != null && walk.take(record)) {
      if (isFoldingPoint(head, lastTick)) {
        settle(plan, open, seat, walk.finish(), findings);
      } else if (valuesFollowed < MAX_VALUES_FOLLOWED) {
        cacheOf(open).keepWalk(seat.index(), walk);
        valuesFollowed += walk.size();
      }
      return;
    }
    PartialAggregate tally = table.get(key(open, seat)).orElse(PartialAggregate.EMPTY);
    if (tally.hasPassed(head)) {
      if (!tally.state().isFinal() || tally.state() == PartialAggregate.State.COMPLETE) {
        // The sum stays, in case the set was fixed before the coordinator hears of this.
        settle(plan, open, seat, tally.with(PartialAggregate.State.FORKED), findings);
      }
    } else if (tally.state() == PartialAggregate.State.HOLE
        ? head.sortKey() <= tally.holeBefore()
        : isFoldingPoint(head, lastTick)) {
      fold(plan, open, seat, tally, findings);
    }
  }

  /** A walk that has read all that is before a record, if there is one without reading the log. */
  private @Nullable ChainWalk walkUpTo(
      LivePlan plan, OpenWindow open, PlanMember seat, CipherRecord record) {
    ChainWalk kept = takeWalk(open, seat);
    Position before = log.positionBefore(record);
    Optional<AnnotatedStream> enrolment = usableEnrolment(plan, open, seat);
    if (before.equals(Position.END) || enrolment.isEmpty()) {
      return null;
    }
    if (kept != null) {
      return kept.isFor(enrolment.get()) ? kept : null;
    }
    PartialAggregate tally = table.get(key(open, seat)).orElse(PartialAggregate.EMPTY);
    ChainWalk fresh = new ChainWalk(enrolment.get(), plan, open.window(), tally);
    return fresh.isLevelWith(before) ? fresh : null;
  }

  private @Nullable ChainWalk takeWalk(OpenWindow open, PlanMember seat) {
    ChainWalk walk = cacheOf(open).takeWalk(seat.index());
    valuesFollowed -= walk == null ? 0 : walk.size();
    return walk;
  }

  private static boolean isFoldingPoint(Node head, long lastTick) {
    return !head.inner() && (head.tick() == lastTick || head.nonce().counter() % FOLD_EVERY == 0);
  }

  @Override
  public void sweep(LivePlan plan, OpenWindow open, PlanMember seat, StatusUpdate findings) {
    takeWalk(open, seat);
    fold(plan, open, seat, table.get(key(open, seat)).orElse(PartialAggregate.EMPTY), findings);
  }

  /** A record is followed as it comes. */
  @Override
  public boolean hasBacklog(OpenWindow open) {
    return false;
  }

  @Override
  public void workOff(LivePlan plan, OpenWindow open, int allowance, StatusUpdate findings) {}

  @Override
  public Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set) {
    Optional<Words> total =
        cacheOf(open)
            .total(plan.seats(), set, seat -> table.get(open.key().and(seat)).orElseThrow().sum());
    for (PlanMember seat : plan.seats()) {
      takeWalk(open, seat);
      table.delete(key(open, seat));
    }
    caches.remove(new WindowId(open.plan(), open.window().start()));
    return total.map(
        sum -> new ToCoordinator.Partial(plan.id(), open.window().start(), shard, sum));
  }

  private void fold(
      LivePlan plan,
      OpenWindow open,
      PlanMember seat,
      PartialAggregate tally,
      StatusUpdate findings) {
    findings.work++;
    if (tally.state().isFinal()) {
      return;
    }
    Optional<AnnotatedStream> enrolment = usableEnrolment(plan, open, seat);
    if (enrolment.isEmpty()) {
      settle(plan, open, seat, tally.with(PartialAggregate.State.UNUSABLE), findings);
      return;
    }
    ChainWalk walk = new ChainWalk(enrolment.get(), plan, open.window(), tally);
    PartialAggregate next = walk.run(log);
    findings.work += walk.recordsRead();
    if (walk.recordsRead() > 0) {
      settle(plan, open, seat, next, findings);
    }
  }

  private Optional<AnnotatedStream> usableEnrolment(
      LivePlan plan, OpenWindow open, PlanMember seat) {
    long tickMillis = plan.disclosure().tickMillis();
    return enrolments
        .find(seat.stream())
        .filter(
            found ->
                !found.annotation().erased()
                    && found.annotation().tickMillis() == tickMillis
                    && open.window().isOnTicks(tickMillis));
  }

  private AggregateCache cacheOf(OpenWindow open) {
    return caches.computeIfAbsent(
        new WindowId(open.plan(), open.window().start()), unused -> new AggregateCache());
  }

  private void settle(
      LivePlan plan,
      OpenWindow open,
      PlanMember seat,
      PartialAggregate tally,
      StatusUpdate findings) {
    table.put(key(open, seat), tally.state().isFinal() ? tally.withoutCounts() : tally);
    if (tally.state() == PartialAggregate.State.COMPLETE) {
      findings.complete.add(seat.index());
      if (plan.plan().holderBits() > 0 && tally.counts() != null) {
        findings.proving.add(seat.index());
      }
      cacheOf(open).addComplete(seat.index(), tally.sum());
      Request request =
          new Request(
              plan.id(),
              plan.route(),
              seat.controller(),
              open.window(),
              seat.index(),
              tally.epoch(),
              tally.chain(),
              tally.marks(),
              tally.links(),
              tally.counts());
      outbox.toController(
          service.partitions().ofController(seat.controller()),
          Request.FORMAT.encodeTagged(request, plan.channel(seat)::hmac));
    } else if (tally.state().isFinal()) {
      findings.excluded.add(seat.index());
      service.counters().add(ServerCounters.Event.STREAMS_EXCLUDED, tally.state().code(), 1);
    }
  }

  private static Key key(OpenWindow open, PlanMember seat) {
    return open.key().and(seat.index());
  }
}
