package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.derived.DerivedQueries;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.revocation.RevocationInbox;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.revocation.Notice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The transformer's role for one partition of the replies topic. It takes each window of its plans
 * through the phases of a {@link Round}, writes its row, and has {@link Recovery} wait for what was
 * late.
 */
public final class Coordinator implements Machine {
  private final CoordinatorContext context;
  private final RevocationInbox revocations;
  private final OpenRounds rounds;
  private final DerivedQueries derived;
  private final Dispatcher replies;

  /** The plans that the policy manager has been asked to replace. */
  private final Set<Bytes> lostPlans = Caches.set(1024);

  public Coordinator(
      ServiceContext service,
      int partition,
      Store store,
      Effects effects,
      long now,
      CoordinatorProtocol.Factory protocols) {
    context = new CoordinatorContext(service, partition, store, effects, protocols);
    revocations = new RevocationInbox(service, context.outbox());
    rounds = new OpenRounds(context, now);
    derived =
        new DerivedQueries(service, store, context.outbox(), context.feeder, rounds.progress());
    replies = new Dispatcher(this::onInternal);
    replies.onTagged(ReadyBatch.FORMAT, this::onReady);
    context.protocols().forEach(protocol -> protocol.subscribe(replies, rounds));
    replies.on(Notice.FORMAT::matches, (bytes, unused) -> revocations.handle(bytes));
  }

  @Override
  public Optional<Rejection> handle(byte[] message, long now) {
    return replies.handle(message, now);
  }

  @Override
  public void tick(long now) {
    revocations.step();
    context.rosters().step();
    context.protocols().forEach(protocol -> protocol.tick(now));
    rounds.tick(now);
    derived.tick(now);
  }

  @Override
  public long dueAt() {
    if (revocations.hasWork() || context.rosters().hasWork()) {
      return 0;
    }
    long due = Math.min(rounds.dueAt(), derived.dueAt());
    for (CoordinatorProtocol protocol : context.protocols()) {
      due = Math.min(due, protocol.dueAt());
    }
    return due;
  }

  @Override
  public void close() {
    context.gauges.close();
  }

  @Override
  public void onLoss(long now) {
    context.outbox().reportLoss();
  }

  private Optional<Rejection> onReady(ReadyBatch answers, byte[] bytes, long now) {
    LivePlan plan = context.plan(answers.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    if (!context.protocolOf(plan).asksControllers()
        || answers.members().stream().anyMatch(member -> plan.members().find(member) == null)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!plan.isFromPartyOf(
        answers.party(), answers.members(), channel -> Tags.hasHmac(bytes, channel))) {
      return Optional.of(Rejection.FORGED);
    }
    boolean open =
        rounds.withRound(
            plan.id(),
            answers.windowStart(),
            now,
            round -> {
              int news = round.onReady(answers, now);
              if (news > 0) {
                onNewAnswers(plan, answers, news, now);
              }
            });
    if (!open) {
      rounds.recovery().onReady(answers, now);
    }
    if (answers.refusal() == Refusal.WITHDRAWING) {
      confirmNotice(plan, answers, now);
    }
    if (answers.refusal() == Refusal.UNKNOWN_PLAN
        && !rounds.runOf(plan).generations().useOf(plan).retired()) {
      supplyPlan(plan, answers, now);
    }
    return Optional.empty();
  }

  /** A member that is in the fixed set gets no answer, since its party still owes the token. */
  private void confirmNotice(LivePlan plan, ReadyBatch notice, long now) {
    List<Integer> leftOut = new ArrayList<>(notice.members());
    rounds.withRound(
        plan.id(),
        notice.windowStart(),
        now,
        round ->
            leftOut.removeIf(member -> round.isFixed() && round.fixed().set().contains(member)));
    if (!leftOut.isEmpty()) {
      context
          .outbox()
          .toControllers(
              List.of(context.service().partitions().ofController(notice.party())),
              Broadcast.LeftOut.answering(
                  notice, leftOut, plan.channel(plan.member(leftOut.get(0)))));
      context.outbox().requestCommit();
    }
  }

  private void onNewAnswers(LivePlan plan, ReadyBatch ready, int count, long now) {
    rounds.noteProgress(plan, ready.windowStart(), now);
    Refusal refusal = ready.refusal();
    if (refusal != null && !ready.deferred()) {
      context
          .service()
          .counters()
          .add(ServerCounters.Event.STREAMS_EXCLUDED, refusal.code(), count);
    }
  }

  /** The next window has already opened under this plan, so the party needs it at once. */
  private void supplyPlan(LivePlan plan, ReadyBatch refusal, long now) {
    int partition = context.service().partitions().ofController(refusal.party());
    Generations generations = rounds.runOf(plan).generations();
    // A party that lacks a plan could not apply the differences that have followed it.
    List<LivePlan> wanted =
        refusal.members().isEmpty() ? List.of(plan) : generations.withNewest(plan);
    for (LivePlan each : wanted) {
      if (each.parties().contains(refusal.party())
          && context.rosters().mayResend(each.id(), partition, now)) {
        context.protocolOf(each).resendPlan(each, partition);
      }
    }
    // The copy is no help if the service has changed its key since, so ask for a new plan too.
    // A party that asks only for the roster has accepted the plan.
    if (!refusal.members().isEmpty() && lostPlans.add(plan.id())) {
      context.outbox().toManager(new Command.Republish(plan.route(), plan.id()));
    }
  }

  private Optional<Rejection> onInternal(byte[] bytes, long now) {
    return context.outbox().receive(ToCoordinator.FORMAT, bytes, message -> apply(message, now));
  }

  private void apply(ToCoordinator message, long now) {
    if (message instanceof PlanMembers members) {
      context.entries.add(members);
      context.plans.add(members);
    } else if (message instanceof ToCoordinator.PlanMessage published) {
      context.planMessages().add(published);
    } else if (message instanceof Generation generation) {
      context.install(generation).ifPresent(plan -> rounds.add(plan, null, now));
    } else if (message instanceof ToCoordinator.Status status) {
      rounds.withRound(
          status.plan(), status.windowStart(), now, round -> round.onStatus(status, now));
    } else if (message instanceof ToCoordinator.ShardTotal total) {
      rounds.withRound(total.plan(), total.windowStart(), now, round -> round.onShardTotal(total));
    } else if (message instanceof ToCoordinator.Subtotal sum) {
      rounds.withRound(
          sum.partial().plan(), sum.partial().windowStart(), now, round -> round.onSubtotal(sum));
    } else if (message instanceof ToCoordinator.Advance advance) {
      context.plan(advance.plan()).ifPresent(plan -> rounds.runOf(plan).deadlines().onAdvance(now));
    } else if (message instanceof ToCoordinator.Deadline barrier) {
      context.plan(barrier.plan()).ifPresent(plan -> onBarrier(plan, barrier, now));
    } else if (message instanceof ToCoordinator.Pause pause) {
      rounds.withRun(pause.route(), run -> run.pause(pause.fromMillis()));
    } else if (message instanceof ToCoordinator.Resume resume) {
      if (!rounds.has(resume.route())) {
        context.outbox().toManager(new Command.Republish(resume.route(), Bytes.EMPTY));
      }
      rounds.withRun(resume.route(), GroupRun::resume);
    } else if (message instanceof ToCoordinator.SumLost lost) {
      rounds.withRound(
          lost.plan(), lost.windowStart(), now, round -> round.onSumLost(lost.shard()));
    } else if (message instanceof ToCoordinator.ForDerived feed) {
      derived.handle(feed.message(), now);
    } else if (message instanceof ToCoordinator.Stop stop) {
      rounds.withRun(stop.route(), run -> run.stop(now));
    } else {
      applyToRecovery(message, now);
    }
  }

  private void applyToRecovery(ToCoordinator message, long now) {
    if (message instanceof ToCoordinator.Late late) {
      rounds.onLateRecords(late, now);
    } else if (message instanceof ToCoordinator.Flushed flushed) {
      rounds.recovery().onFlushed(flushed, now);
    } else if (message instanceof ToCoordinator.RepairPlan granted) {
      context
          .install(granted.generation())
          .ifPresent(plan -> rounds.add(plan, granted.repair(), now));
    } else if (message instanceof ToCoordinator.NoRepair declined) {
      rounds.repairs().onDeclined(declined.repair(), now);
    } else if (message instanceof ToCoordinator.Retry retry) {
      rounds.recovery().retry(retry.launch(), retry.period(), now);
    } else if (message instanceof ToCoordinator.Finish finish) {
      rounds.finish(finish.launch());
    } else if (message instanceof ToCoordinator.Cancel cancel) {
      rounds.cancel(cancel.launch(), now);
      derived.cancel(cancel.launch(), now);
    } else if (message instanceof ToCoordinator.ResumeRecovery) {
      rounds.resumeUnmanaged();
    } else {
      context.protocols().forEach(protocol -> protocol.onInternal(message, now));
    }
  }

  private void onBarrier(LivePlan plan, ToCoordinator.Deadline barrier, long now) {
    rounds.withRun(
        GroupRun.idOf(plan),
        run ->
            run.find(plan.id(), barrier.windowStart())
                .ifPresent(round -> run.onBarrier(round, barrier.sentAt(), now)));
  }
}
