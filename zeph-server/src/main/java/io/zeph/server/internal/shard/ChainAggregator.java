package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds up each stream's chain of records in each open window. Once a chain spans its window, its
 * party gets a REQUEST, and the coordinator is told. Both come in batches.
 */
final class ChainAggregator implements ShardProtocol {
  /** Long windows are added up in steps of about this many records, not all at their end. */
  private static final int FOLD_EVERY = 64;

  /** Beyond this, streams are read back from the log instead of being followed in memory. */
  private static final int MAX_VALUES_FOLLOWED = 1 << 21;

  private record WindowId(Bytes plan, long start) {}

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final StreamRegistry streams;
  private final RecordLog log;
  private final Table<PartialAggregate> table;
  private final Table<WindowAggregates.Batch> batches;
  private final Map<WindowId, WindowAggregates> byWindow = new HashMap<>();
  private int valuesFollowed;

  // Most records are of the same window as the one before.
  private @Nullable OpenWindow recentWindow;
  private @Nullable WindowAggregates recent;

  ChainAggregator(
      ServiceContext service,
      ServerOutbox outbox,
      StreamRegistry streams,
      RecordLog log,
      Store state) {
    this.service = service;
    this.outbox = outbox;
    this.streams = streams;
    this.log = log;
    this.table = new Table<>(state, FormatId.TALLY, PartialAggregate.class);
    this.batches = new Table<>(state, FormatId.COMPLETE_STREAMS, WindowAggregates.Batch.class);
  }

  /** Takes note of a new record of the window, which is already in the log. */
  void onRecord(
      LivePlan plan, OpenWindow open, PlanMember member, CipherRecord record, StatusUpdate update) {
    PartialAggregate whole = asWholeWindow(plan, open, member, record);
    if (whole != null) {
      settle(plan, open, member, whole, update);
      return;
    }
    Node head = record.head().node();
    long lastTick = open.window().end() / plan.disclosure().tickMillis();
    ChainWalk walk = walkUpTo(plan, open, member, record);
    if (walk != null && walk.take(record)) {
      if (isFoldingPoint(head, lastTick)) {
        settle(plan, open, member, walk.finish(), update);
      } else if (valuesFollowed < MAX_VALUES_FOLLOWED) {
        aggregatesOf(open).keepWalk(member.index(), walk);
        valuesFollowed += walk.size();
      }
      return;
    }
    PartialAggregate aggregate = aggregatesOf(open).of(member.index());
    if (aggregate.state() == PartialAggregate.State.COMPLETE || aggregate.hasPassed(head)) {
      if (!aggregate.state().isFinal() || aggregate.state() == PartialAggregate.State.COMPLETE) {
        // The sum stays, in case the set was fixed before the coordinator hears of this.
        settle(plan, open, member, aggregate.with(PartialAggregate.State.FORKED), update);
      }
    } else if (aggregate.state() == PartialAggregate.State.HOLE
        ? head.sortKey() <= aggregate.holeBefore()
        : isFoldingPoint(head, lastTick)) {
      fold(plan, open, member, aggregate, update);
    }
  }

  /**
   * Null unless the record spans the window, and is all that its stream has of that and later time.
   */
  private @Nullable PartialAggregate asWholeWindow(
      LivePlan plan, OpenWindow open, PlanMember member, CipherRecord record) {
    long tickMillis = plan.disclosure().tickMillis();
    long firstTick = open.window().start() / tickMillis;
    boolean alone =
        record.tail().node().isBorder(firstTick)
            && record.head().node().isBorder(open.window().end() / tickMillis)
            && !log.positionBefore(record).isAfterBorder(firstTick)
            && aggregatesOf(open).isUntouched(member.index());
    AnnotatedStream stream = alone ? usableStream(plan, open, record.stream()).orElse(null) : null;
    return stream == null ? null : ChainWalk.ofOnlyRecord(stream, plan, record);
  }

  /**
   * A walk that has already seen every earlier record of the window, so that this one can be added
   * without reading the log. Null if there is none.
   */
  private @Nullable ChainWalk walkUpTo(
      LivePlan plan, OpenWindow open, PlanMember member, CipherRecord record) {
    ChainWalk kept = takeWalk(open, member);
    Position before = log.positionBefore(record);
    Optional<AnnotatedStream> stream = usableStream(plan, open, record.stream());
    if (before.equals(Position.END) || stream.isEmpty()) {
      return null;
    }
    if (kept != null) {
      return kept.isFor(stream.get()) ? kept : null;
    }
    PartialAggregate aggregate = aggregatesOf(open).of(member.index());
    ChainWalk fresh = new ChainWalk(stream.get(), plan, open.window(), aggregate);
    return fresh.isLevelWith(before) ? fresh : null;
  }

  private @Nullable ChainWalk takeWalk(OpenWindow open, PlanMember member) {
    ChainWalk walk = aggregatesOf(open).takeWalk(member.index());
    valuesFollowed -= walk == null ? 0 : walk.size();
    return walk;
  }

  /**
   * Follows a stream through a closed window, and keeps nothing. A stream that only seemed complete
   * could leave a repair short of its floor, after the others have spent their tokens.
   */
  ShardWindows.LateRecords checkLate(LivePlan plan, AnnotatedStream stream, Window window) {
    long tickMillis = plan.disclosure().tickMillis();
    if (stream.tickMillis() != tickMillis || !log.reaches(stream.id(), window.end() / tickMillis)) {
      return ShardWindows.LateRecords.INCOMPLETE;
    }
    // A device can make each record cost a walk. Then the window's next run has to find out.
    if (stream.lateRereads > ChainWalk.MAX_REREAD) {
      return ShardWindows.LateRecords.USABLE;
    }
    ChainWalk walk = new ChainWalk(stream, plan, window, PartialAggregate.EMPTY);
    PartialAggregate.State state = walk.run(log).state();
    if (state == PartialAggregate.State.COMPLETE) {
      stream.lateRereads = 0;
      return ShardWindows.LateRecords.USABLE;
    }
    stream.lateRereads += walk.recordsRead();
    return state.isFinal()
        ? ShardWindows.LateRecords.UNUSABLE
        : ShardWindows.LateRecords.INCOMPLETE;
  }

  private static boolean isFoldingPoint(Node head, long lastTick) {
    return !head.inner() && (head.tick() == lastTick || head.nonce().counter() % FOLD_EVERY == 0);
  }

  @Override
  public void onAnnotation(ShardWindows windows, Annotation annotation, long now) {
    for (OpenWindow open : windows.opened()) {
      if (Withdrawals.dropsToken(service, windows.plan(), annotation, open.window())) {
        windows.apply(
            open,
            annotation.stream(),
            (same, member, update) -> withdraw(windows.plan(), open, member, update));
      }
    }
  }

  @Override
  public void onRevocations(ShardWindows windows, long now) {
    if (windows.plan().plan().setup().thirdParties().isPresent() && !windows.opened().isEmpty()) {
      windows.plan().members().stream()
          .flatMap(member -> streams.annotation(member.stream()).stream())
          .filter(annotation -> Withdrawals.isGone(service, annotation))
          .forEach(annotation -> onAnnotation(windows, annotation, now));
    }
  }

  private void withdraw(LivePlan plan, OpenWindow open, PlanMember member, StatusUpdate update) {
    Optional.of(aggregatesOf(open).of(member.index()))
        .filter(aggregate -> aggregate.state() == PartialAggregate.State.COMPLETE)
        .map(aggregate -> aggregate.with(PartialAggregate.State.WITHDRAWN))
        .ifPresent(aggregate -> settle(plan, open, member, aggregate, update));
  }

  @Override
  public void sweep(LivePlan plan, OpenWindow open, PlanMember member, StatusUpdate update) {
    takeWalk(open, member);
    fold(plan, open, member, aggregatesOf(open).of(member.index()), update);
  }

  @Override
  public Optional<ToCoordinator.Subtotal> subtotal(OpenWindow open, int shard) {
    BitSet complete = aggregatesOf(open).complete();
    Bytes members = Bytes.wrap(complete.toByteArray());
    return aggregatesOf(open)
        .total(complete)
        .filter(sum -> members.length() + Long.BYTES * sum.length() < Topics.MAX_MESSAGE_BYTES / 2)
        .map(sum -> new ToCoordinator.Partial(open.plan(), open.window().start(), shard, sum))
        .map(partial -> new ToCoordinator.Subtotal(partial, members, open.attempt()));
  }

  @Override
  public Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set) {
    WindowAggregates aggregates = aggregatesOf(open);
    Optional<Words> total = aggregates.total(set);
    aggregates.walks().forEach(walk -> valuesFollowed -= walk.size());
    aggregates.delete();
    byWindow.remove(new WindowId(open.plan(), open.window().start()));
    recent = null;
    return total.map(
        sum -> new ToCoordinator.Partial(plan.id(), open.window().start(), shard, sum));
  }

  @Override
  public void flush(LivePlan plan, OpenWindow open, StatusUpdate update) {
    Map<Bytes, List<Request>> byParty = new LinkedHashMap<>();
    for (WindowAggregates.Complete complete : aggregatesOf(open).flush()) {
      PlanMember member = complete.member();
      PartialAggregate aggregate = complete.aggregate();
      update.complete.add(member.index());
      if (plan.plan().holderBits() > 0 && aggregate.counts() != null) {
        update.proving.add(member.index());
      }
      byParty
          .computeIfAbsent(member.party(), unused -> new ArrayList<>())
          .add(
              new Request(
                  plan.id(),
                  plan.route(),
                  member.party(),
                  open.window(),
                  member.index(),
                  aggregate.epoch(),
                  aggregate.chain(),
                  aggregate.marks(),
                  aggregate.links(),
                  aggregate.counts(),
                  open.attempt()));
    }
    byParty.forEach(
        (party, requests) -> {
          MacKey channel = plan.channel(plan.member(requests.get(0).member()));
          for (List<Request> some : RequestBatch.split(requests)) {
            outbox.toController(
                service.partitions().ofController(party),
                RequestBatch.FORMAT.encodeTagged(RequestBatch.of(some), channel::hmac));
          }
        });
  }

  private void fold(
      LivePlan plan,
      OpenWindow open,
      PlanMember member,
      PartialAggregate aggregate,
      StatusUpdate update) {
    update.work++;
    if (aggregate.state().isFinal()) {
      return;
    }
    Optional<AnnotatedStream> stream = usableStream(plan, open, member.stream());
    if (stream.isEmpty()) {
      settle(plan, open, member, aggregate.with(PartialAggregate.State.UNUSABLE), update);
      return;
    }
    if (open.attempt() > 0
        && Withdrawals.dropsToken(service, plan, stream.get().annotation(), open.window())) {
      settle(plan, open, member, aggregate.with(PartialAggregate.State.WITHDRAWN), update);
      return;
    }
    // A live window opens before its records come.
    if (!open.past()
        && log.endsBy(member.stream(), open.window().start() / stream.get().tickMillis())) {
      return;
    }
    ChainWalk walk = new ChainWalk(stream.get(), plan, open.window(), aggregate);
    PartialAggregate next = walk.run(log);
    update.work += walk.recordsRead();
    if (open.past() && next.marks().isEmpty() && isInGap(stream.get(), plan, open.window())) {
      settle(plan, open, member, next.with(PartialAggregate.State.NO_READINGS), update);
    } else if (walk.recordsRead() > 0) {
      settle(plan, open, member, next, update);
    }
  }

  /**
   * A device that was off for long covers that time with one record, which has no inner borders.
   */
  private boolean isInGap(AnnotatedStream stream, LivePlan plan, Window window) {
    long first = window.start() / plan.disclosure().tickMillis();
    long last = window.end() / plan.disclosure().tickMillis();
    boolean[] covered = {false};
    log.read(
        stream.id(),
        first,
        Position.END.tick(),
        record -> {
          covered[0] =
              !record.tail().node().isAfterBorder(first)
                  && record.head().node().tick() >= last
                  && record.head().live() == record.tail().live();
          return false;
        });
    return covered[0];
  }

  private Optional<AnnotatedStream> usableStream(LivePlan plan, OpenWindow open, String id) {
    long tickMillis = plan.disclosure().tickMillis();
    return streams
        .find(id)
        .filter(
            found ->
                !found.erased()
                    && found.tickMillis() == tickMillis
                    && open.window().isOnTicks(tickMillis));
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut.
  private WindowAggregates aggregatesOf(OpenWindow open) {
    if (recent == null || open != recentWindow) {
      recent =
          byWindow.computeIfAbsent(
              new WindowId(open.plan(), open.window().start()),
              unused -> new WindowAggregates(table, batches, open.key()));
      recentWindow = open;
    }
    return recent;
  }

  private void settle(
      LivePlan plan,
      OpenWindow open,
      PlanMember member,
      PartialAggregate aggregate,
      StatusUpdate update) {
    WindowAggregates aggregates = aggregatesOf(open);
    if (aggregate.state() == PartialAggregate.State.COMPLETE) {
      aggregates.addComplete(member, aggregate);
      update.gathered = true;
    } else {
      aggregates.put(
          member.index(), aggregate.state().isFinal() ? aggregate.withoutCounts() : aggregate);
    }
    if (aggregates.hasFullBatch(plan.members().size())) {
      flush(plan, open, update);
      update.gathered = false;
    }
    if (aggregate.state().isFinal() && aggregate.state() != PartialAggregate.State.COMPLETE) {
      update.excluded.add(member.index());
      if (aggregate.state() == PartialAggregate.State.NO_READINGS) {
        update.idle.add(member.index());
      }
      service.counters().add(ServerCounters.Event.STREAMS_EXCLUDED, aggregate.state().code(), 1);
    }
  }
}
