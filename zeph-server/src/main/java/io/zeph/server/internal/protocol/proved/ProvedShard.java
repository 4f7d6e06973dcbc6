package io.zeph.server.internal.protocol.proved;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.shard.OpenWindow;
import io.zeph.server.internal.shard.ShardContext;
import io.zeph.server.internal.shard.ShardProtocol;
import io.zeph.server.internal.shard.ShardWindows;
import io.zeph.server.internal.shard.StatusUpdate;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.FunctionShape;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Stores sensors' batches. Once they tile a window, the stream's controller gets them in a REQUEST,
 * and the coordinator later gets their headers. It keeps nothing for a window, since asking twice
 * changes nothing.
 */
public final class ProvedShard implements ShardProtocol {
  private final ShardContext context;
  private final SensorInbox inbox;

  public ProvedShard(ShardContext context) {
    this.context = context;
    this.inbox = new SensorInbox(context);
  }

  static FunctionPeriod periodOf(LivePlan plan, PlanMember member, Window window) {
    FunctionShape shape =
        FunctionShape.of(plan.query().schema(), plan.query().outputMap()).orElseThrow();
    return FunctionPeriod.of(plan.plan(), member.stream(), window, shape);
  }

  @Override
  public void subscribe(Dispatcher inputs) {
    inputs.onTagged(
        SensorBatch.FORMAT,
        (batch, bytes, now) ->
            context
                .devices()
                .handle(
                    batch.stream(),
                    now,
                    stream -> inbox.take(batch, bytes, stream, now, this::onBatch)));
  }

  @Override
  public void sweep(LivePlan plan, OpenWindow open, PlanMember member, StatusUpdate update) {
    update.work++;
    PeriodBatches found = read(plan, member, open.window()).orElse(null);
    if (found == null) {
      return;
    }
    update.work += found.batches().size();
    Withheld cause = found.cause();
    if (cause != null) {
      context
          .outbox()
          .toCoordinator(
              plan.route(), new ToCoordinator.Unprovable(plan.id(), open.window().start(), cause));
      context.service().counters().add(ServerCounters.Event.STREAMS_EXCLUDED, cause.code(), 1);
      update.excluded.add(member.index());
      return;
    }
    Request request =
        new Request(
            plan.id(),
            plan.route(),
            member.party(),
            open.window(),
            member.index(),
            found.epoch(),
            0,
            List.of(),
            List.of(),
            null,
            open.attempt(),
            found.batches());
    context
        .outbox()
        .toController(
            context.service().partitions().ofController(member.party()),
            RequestBatch.FORMAT.encodeTagged(
                RequestBatch.of(List.of(request)), plan.channel(member)::hmac));
    update.complete.add(member.index());
  }

  /** Looks once more, since a fork or a revocation may have come after the request. */
  @Override
  public Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set) {
    long start = open.window().start();
    return plan.members().stream()
        .filter(member -> set.get(member.index()))
        .findFirst()
        .map(
            member -> {
              PeriodBatches found = read(plan, member, open.window()).orElse(null);
              Withheld cause = found == null ? Withheld.RECORDS_MISSING : found.cause();
              return cause != null
                  ? new ToCoordinator.Unprovable(plan.id(), start, cause)
                  : new ToCoordinator.SensorHeaders(
                      plan.id(),
                      start,
                      shard,
                      Objects.requireNonNull(found).sensor(),
                      found.batches().stream().map(SealedBatch::signed).toList());
            });
  }

  private void onBatch(SensorHeader header) {
    // If batches came out of order, the next window may have waited for this one to join on to.
    boolean hasNext = context.sensors().find(header.stream(), header.untilTick()).isPresent();
    context
        .plans()
        .offer(
            header.stream(),
            this,
            windows -> {
              Disclosure disclosure = windows.plan().disclosure();
              ShardWindows.Arrival arrival = offer(windows, header.stream(), header.fromTick());
              if (hasNext
                  && disclosure.windows().isBorder(header.untilTick() * disclosure.tickMillis())) {
                offer(windows, header.stream(), header.untilTick());
              }
              return arrival;
            });
  }

  private ShardWindows.Arrival offer(ShardWindows windows, String stream, long tick) {
    LivePlan plan = windows.plan();
    return windows.offer(
        stream,
        tick,
        (open, member, update) -> sweep(plan, open, member, update),
        window ->
            read(plan, windows.memberOf(stream), window)
                .map(
                    found ->
                        found.cause() == null
                            ? ShardWindows.LateRecords.USABLE
                            : ShardWindows.LateRecords.UNUSABLE)
                .orElse(ShardWindows.LateRecords.INCOMPLETE));
  }

  private Optional<PeriodBatches> read(LivePlan plan, PlanMember member, Window window) {
    return PeriodBatches.read(periodOf(plan, member, window), context);
  }
}
