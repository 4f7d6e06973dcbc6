package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.roster.LivePlans;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Chunks;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** The tables and the outgoing mail that all runs of one coordinator share. */
final class CoordinatorContext {
  /** Keeps a MEMBERS message under Kafka's limit, beside the largest set. */
  private static final int TAGS_PER_MESSAGE = 10_000;

  record RunningSum(Words words) {}

  final ServiceContext service;
  final ServerOutbox outbox;
  final LivePlans plans;
  final Table<GroupRun.RunState> runs;
  final Table<Round.RoundState> rounds;
  final Table<MemberFlags.FlagPage> flags;
  final Table<RunningSum> sums;
  final Table<MaskedTokens.HeldToken> tokens;
  final Table<AwaitedAnswers.Answered> answered;
  final Table<ReportTotals.Pending> reportTotals;
  final PlanMessageCache papers;
  final RenewedConsents consents;

  /** Controllers whose tags a trustee has refused. After a restart, each costs one more window. */
  final Set<Bytes> spoilers = Caches.set(100_000);

  CoordinatorContext(ServiceContext service, int partition, Store store, Effects effects) {
    this.service = service;
    outbox = new ServerOutbox(service, "coordinator", partition, store, effects);
    plans = new LivePlans(service, store);
    runs = new Table<>(store, FormatId.RUN, GroupRun.RunState.class);
    rounds = new Table<>(store, FormatId.ROUND, Round.RoundState.class);
    flags = new Table<>(store, FormatId.FLAG_PAGE, MemberFlags.FlagPage.class);
    sums = new Table<>(store, FormatId.RUNNING_SUM, RunningSum.class);
    tokens = new Table<>(store, FormatId.HELD_TOKEN, MaskedTokens.HeldToken.class);
    answered = new Table<>(store, FormatId.ANSWERED_PARTY, AwaitedAnswers.Answered.class);
    reportTotals = new Table<>(store, FormatId.TOTAL_OF_REPORTS, ReportTotals.Pending.class);
    consents = new RenewedConsents(store, outbox);
    papers = new PlanMessageCache(store, outbox, service.partitions());
  }

  /** Tells the controllers of some seats that no token is wanted. */
  void callOff(LivePlan plan, Window window, IntPredicate seats) {
    announce(plan, window, Bytes.EMPTY, Bytes.EMPTY, seats);
  }

  /** Tells the set to the controllers of some seats, and returns its hash. */
  Bytes announce(LivePlan plan, Window window, Bytes set, Bytes provers, IntPredicate seats) {
    Bytes setHash = new Broadcast.Members(plan.id(), window, set, List.of(), provers).setHash();
    byte[] authenticated = Broadcast.Members.authenticatedBytes(setHash);
    Map<Integer, List<Broadcast.MemberTag>> byPartition = new TreeMap<>();
    Set<Bytes> addressed = new HashSet<>();
    for (PlanMember seat : plan.seats()) {
      if (seats.test(seat.index()) && addressed.add(seat.controller())) {
        Bytes tag = Bytes.of(plan.channel(seat).hmac(authenticated, authenticated.length));
        byPartition
            .computeIfAbsent(
                service.partitions().ofController(seat.controller()), unused -> new ArrayList<>())
            .add(new Broadcast.MemberTag(seat.controller(), tag));
      }
    }
    byPartition.forEach(
        (partition, tags) ->
            Chunks.of(tags, TAGS_PER_MESSAGE)
                .forEach(
                    chunk ->
                        outbox.toControllers(
                            List.of(partition),
                            new Broadcast.Members(plan.id(), window, set, chunk, provers))));
    return setHash;
  }

  void release(LivePlan plan, Window window, Release release, List<Bytes> sealedPads) {
    if (choosesById(plan)) {
      withhold(plan, window, Withheld.CHOSEN_BY_ID);
      return;
    }
    Row row =
        plan.plan().recipient() == null
            ? plan.query().projection().released(plan.generation().labels(), window, release)
            : plan.generation().seal(window, release, sealedPads).toRow(plan.query());
    if (outbox.result(plan.plan(), plan.query(), row)) {
      service.counters().count(ServerCounters.Event.WINDOWS_RELEASED);
    } else {
      withhold(plan, window, Withheld.RESULT_TOO_LARGE);
    }
    outbox.requestCommit();
  }

  /** A query of single readings has no row for a window, so there it is only counted. */
  void withhold(LivePlan plan, Window window, Withheld cause) {
    Withheld reason = choosesById(plan) ? Withheld.CHOSEN_BY_ID : cause;
    service.counters().add(ServerCounters.Event.WINDOWS_WITHHELD, reason.code(), 1);
    if (plan.disclosure().scope() != Disclosure.Scope.EVENTS) {
      outbox.result(
          plan.plan(),
          plan.query(),
          plan.query().projection().withheld(plan.generation().labels(), window, reason.code()));
    }
  }

  /** Release 0.1.0 made such plans, and controllers may have answered them before the upgrade. */
  private static boolean choosesById(LivePlan plan) {
    return Condition.choosesExactTotalById(plan.disclosure(), plan.query().filter());
  }

  void retire(LivePlan plan) {
    Bytes signature = service.keys().sign(Broadcast.Retire.LABEL, plan.id());
    Broadcast retire = new Broadcast.Retire(plan.id(), signature);
    outbox.toControllers(plan.requestPartitions(), retire);
    if (plan.hasTrustees()) {
      outbox.toTrustees(Broadcast.FORMAT.encode(retire));
    }
    papers.remove(plan.id());
    if (plan.isTwoServer()) {
      consents.remove(plan.id());
    }
    outbox.toShards(plan.shards(), new ToShard.Drop(plan.id()));
    plans.remove(plan);
  }
}
