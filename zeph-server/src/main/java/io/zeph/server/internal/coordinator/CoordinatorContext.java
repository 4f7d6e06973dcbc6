package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.roster.LivePlans;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.QueryMetrics;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What all the windows and protocols of one coordinator share. */
public final class CoordinatorContext {
  private final ServiceContext service;
  private final Store store;
  private final ServerOutbox outbox;
  private final PlanMessageCache planMessages;
  private final Map<Protocol, CoordinatorProtocol> protocols = new EnumMap<>(Protocol.class);

  final LivePlans plans;
  final RowWriter rows;
  final ReleasedParts parts;
  final Gaps gaps;
  final QueryMetrics.Gauges gauges;
  final Table<LateStreams.Page> lateStreams;
  final Table<RunState> runs;
  final Table<RoundState> rounds;
  final Table<MemberFlags.FlagPage> flags;
  final Table<WindowSum.RunningSum> sums;
  final Table<AwaitedAnswers.Answered> answered;

  CoordinatorContext(
      ServiceContext service,
      int partition,
      Store store,
      Effects effects,
      CoordinatorProtocol.Factory factory) {
    this.service = service;
    this.store = store;
    outbox = new ServerOutbox(service, "coordinator", partition, store, effects);
    plans = new LivePlans(service, store);
    rows = new RowWriter(service, outbox);
    parts = new ReleasedParts(store);
    gaps = new Gaps(store);
    gauges = service.queryMetrics().gaugesOf(partition);
    lateStreams = new Table<>(store, FormatId.LATE_STREAMS, LateStreams.Page.class);
    runs = new Table<>(store, FormatId.RUN, RunState.class);
    rounds = new Table<>(store, FormatId.ROUND, RoundState.class);
    flags = new Table<>(store, FormatId.FLAG_PAGE, MemberFlags.FlagPage.class);
    sums = new Table<>(store, FormatId.RUNNING_SUM, WindowSum.RunningSum.class);
    answered = new Table<>(store, FormatId.ANSWERED_PARTY, AwaitedAnswers.Answered.class);
    planMessages = new PlanMessageCache(store, outbox);
    for (Protocol protocol : Protocol.values()) {
      protocols.put(protocol, factory.create(protocol, this));
    }
  }

  public ServiceContext service() {
    return service;
  }

  /** For a protocol's own tables. */
  public Store store() {
    return store;
  }

  public ServerOutbox outbox() {
    return outbox;
  }

  public PlanMessageCache planMessages() {
    return planMessages;
  }

  /** Empty for a plan that is unknown or has been dropped. */
  public Optional<LivePlan> plan(Bytes id) {
    return plans.find(id);
  }

  Collection<CoordinatorProtocol> protocols() {
    return protocols.values();
  }

  CoordinatorProtocol protocolOf(LivePlan plan) {
    return Objects.requireNonNull(protocols.get(plan.plan().protocol()));
  }

  /** Tells the parties that they will not be asked under a plan again. */
  void retire(LivePlan plan) {
    Bytes signature = service.keys().sign(Broadcast.Retire.LABEL, plan.id());
    protocolOf(plan).retire(plan, new Broadcast.Retire(plan.id(), signature));
    planMessages.remove(plan.id());
  }

  void drop(LivePlan plan) {
    outbox.toShards(plan.shards(), new ToShard.Drop(plan.id()));
    plans.remove(plan);
  }
}
