package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.derived.Feeder;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.roster.LivePlans;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.QueryMetrics;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What all the windows and protocols of one coordinator share. */
public final class CoordinatorContext {
  private final ServiceContext service;
  private final Store store;
  private final ServerOutbox outbox;
  private final PlanMessageCache planMessages;
  private final RosterSender rosters;
  private final Map<Protocol, CoordinatorProtocol> protocols = new EnumMap<>(Protocol.class);

  final LivePlans plans;
  final RosterEntries entries;
  final Feeder feeder;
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
    feeder = new Feeder(service, partition, store, outbox);
    rows = new RowWriter(service, outbox, feeder);
    parts = new ReleasedParts(store);
    gaps = new Gaps(store);
    gauges = service.queryMetrics().gaugesOf(partition);
    lateStreams = new Table<>(store, FormatId.LATE_STREAMS, LateStreams.Page.class);
    runs = new Table<>(store, FormatId.RUN, RunState.class);
    rounds = new Table<>(store, FormatId.ROUND, RoundState.class);
    flags = new Table<>(store, FormatId.FLAG_PAGE, MemberFlags.FlagPage.class);
    sums = new Table<>(store, FormatId.RUNNING_SUM, WindowSum.RunningSum.class);
    answered = new Table<>(store, FormatId.ANSWERED_PARTY, AwaitedAnswers.Answered.class);
    planMessages = new PlanMessageCache(store);
    entries = new RosterEntries(store);
    rosters = new RosterSender(this);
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

  public RosterSender rosters() {
    return rosters;
  }

  public Bytes certificateOf(PlanMember member) {
    return entries.of(member).certificate();
  }

  /** The id of the keys in a member's certificate. Empty in a plan of 0.1.0. */
  public Bytes ownerIdOf(LivePlan plan, PlanMember member) {
    return plan.plan().lineage() == null
        ? Bytes.EMPTY
        : Trust.parseUnverified(certificateOf(member)).keys().id();
  }

  /** Takes on a new plan, and sends it to its parties. Empty if some of its roster was lost. */
  Optional<LivePlan> install(Generation generation) {
    if (plans.find(generation.id()).isPresent()) {
      return Optional.empty();
    }
    List<PlanMembers> chunks = plans.chunksOf(generation.id());
    Optional<LivePlan> installed = plans.install(generation);
    if (installed.isEmpty()) {
      chunks.forEach(chunk -> entries.remove(chunk.members()));
      planMessages.remove(generation.id());
      outbox.toManager(new Command.Republish(generation.plan().route(), generation.id()));
    }
    // The policy manager of 0.1.0 has sent its plans itself.
    installed
        .filter(plan -> plan.plan().lineage() != null && !plan.members().isEmpty())
        .ifPresent(this::publish);
    return installed;
  }

  private void publish(LivePlan plan) {
    // Kafka may have deleted the signed plan unread, and no party takes a roster without it.
    if (planMessages.encodedPlan(plan.id()).isEmpty()) {
      planMessages.add(
          ToCoordinator.PlanMessage.signed(
              Bytes.wrap(Plan.FORMAT.encode(plan.plan())), service.keys()));
    }
    protocolOf(plan).publish(plan, plans.find(plan.plan().parent()).orElse(null));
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
    rosters.onRetired(plan.id());
  }

  /** Takes the plans of its group that stay. */
  void drop(LivePlan plan, List<LivePlan> others) {
    entries.remove(plan, others);
    outbox.toShards(plan.shards(), new ToShard.Drop(plan.id()));
    plans.remove(plan);
  }
}
