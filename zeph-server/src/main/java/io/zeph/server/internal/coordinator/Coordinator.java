package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.revocation.RevocationInbox;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The transformer's role for one partition of the replies topic. It takes each window of its plans
 * through the protocol (see {@link Round}) and writes the window's one row.
 */
public final class Coordinator implements Machine {
  private static final int RUNS_PER_STEP = 200;

  private final CoordinatorContext context;
  private final RevocationInbox revocations;
  private final Map<String, GroupRun> runs = new HashMap<>();
  private final RunSchedule agenda = new RunSchedule();
  private final Set<Bytes> lostPlans = Caches.set(1024);

  public Coordinator(
      ServiceContext service, int partition, Store store, Effects effects, long now) {
    context = new CoordinatorContext(service, partition, store, effects);
    revocations = new RevocationInbox(service, context.outbox);
    for (GroupRun.RunState state : context.runs.all()) {
      runs.put(state.route(), new GroupRun(context, state, now));
      agenda.wake(state.route(), 0);
    }
    for (Round.RoundState state : context.rounds.all()) {
      LivePlan plan = context.plans.find(state.plan()).orElseThrow();
      runOf(plan).track(Round.restore(context, plan, state), now);
    }
  }

  @Override
  public Optional<Rejection> handle(byte[] message, long now) {
    if (message.length > Topics.MAX_MESSAGE_BYTES) {
      return Optional.of(Rejection.TOO_LARGE);
    }
    if (Ready.FORMAT.matches(message)) {
      return Ready.FORMAT
          .tryDecodeTagged(message)
          .map(ready -> onReady(ready, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (Token.FORMAT.matches(message)) {
      return Token.FORMAT
          .tryDecodeTagged(message)
          .map(token -> onToken(token, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (MaskedToken.FORMAT.matches(message)) {
      return MaskedToken.FORMAT
          .tryDecodeTagged(message)
          .map(token -> onMaskedToken(token, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (TrusteeAnswer.FORMAT.matches(message)) {
      return TrusteeAnswer.FORMAT
          .tryDecodeTagged(message)
          .map(answer -> onTrusteeAnswer(answer, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (LightAnswer.FORMAT.matches(message)) {
      return LightAnswer.FORMAT
          .tryDecodeTagged(message)
          .map(answer -> onLightAnswer(answer, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (KeyReceipt.FORMAT.matches(message)) {
      return KeyReceipt.FORMAT
          .tryDecodeTagged(message)
          .map(receipt -> onReceipt(receipt, message, now))
          .orElse(Optional.of(Rejection.MALFORMED));
    }
    if (Notice.FORMAT.matches(message)) {
      return revocations.handle(message);
    }
    return context.outbox.receive(ToCoordinator.FORMAT, message, own -> onControl(own, now));
  }

  @Override
  public void tick(long now) {
    revocations.step();
    for (String route : agenda.takeDue(now, RUNS_PER_STEP)) {
      GroupRun run = runs.get(route);
      if (run != null) {
        agenda.wake(route, run.step(now));
        if (run.isGone()) {
          runs.remove(route);
        }
      }
    }
  }

  @Override
  public long dueAt() {
    return revocations.hasWork() ? 0 : agenda.firstDue();
  }

  @Override
  public void onLoss(long now) {
    context.outbox.reportLoss();
  }

  private Optional<Rejection> onReady(Ready ready, byte[] bytes, long now) {
    Optional<LivePlan> found = context.plans.find(ready.plan());
    if (found.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    LivePlan plan = found.get();
    if (plan.isTwoServer() || ready.member() < 0 || ready.member() >= plan.seats().size()) {
      return Optional.of(Rejection.MALFORMED);
    }
    PlanMember seat = plan.seats().get(ready.member());
    if (!seat.controller().equals(ready.controller()) || !isTagged(plan.channel(seat), bytes)) {
      return Optional.of(Rejection.FORGED);
    }
    withRound(
        plan.id(),
        ready.windowStart(),
        now,
        round -> {
          if (round.onReady(ready, now)) {
            onNews(plan, ready, now);
          }
        });
    return Optional.empty();
  }

  private void onNews(LivePlan plan, Ready ready, long now) {
    runOf(plan).deadlines().onAnswer(ready.windowStart(), now);
    Refusal refusal = ready.refusal();
    if (refusal != null && !ready.deferred()) {
      context.service.counters().add(ServerCounters.Event.STREAMS_EXCLUDED, refusal.code(), 1);
    }

    if (refusal == Refusal.UNKNOWN_PLAN) {
      context.papers.resend(plan, ready.controller(), now);
      // The copy is no help if the service has changed its key since.
      if (lostPlans.add(plan.id())) {
        context.outbox.toManager(new Command.Republish(plan.route(), plan.id()));
      }
    }
  }

  private Optional<Rejection> onToken(Token token, byte[] bytes, long now) {
    Optional<LivePlan> plan = context.plans.find(token.plan());
    if (plan.isEmpty()) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    Optional<PlanMember> seat = plan.get().firstSeatOf(token.controller());
    if (seat.isEmpty()
        || !plan.get()
            .channel(seat.get())
            .verifyGmac(token.nonce(), bytes, Format.taggedLength(bytes), Format.tagOf(bytes))) {
      return Optional.of(Rejection.FORGED);
    }
    return offer(token.plan(), token.windowStart(), now, round -> round.onToken(token));
  }

  private Optional<Rejection> onMaskedToken(MaskedToken token, byte[] bytes, long now) {
    LivePlan plan = context.plans.find(token.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    int member = token.descriptor().member();
    if (plan.plan().protocol() != Protocol.TRUSTEES
        || member < 0
        || member >= plan.seats().size()
        || !token.descriptor().isShapedFor(plan.trusteeIds().size())
        || token.values().length() != plan.plan().outputWidth()) {
      return Optional.of(Rejection.MALFORMED);
    }
    PlanMember seat = plan.seats().get(member);
    if (!seat.controller().equals(token.controller())
        || !plan.channel(seat)
            .verifyGmac(token.nonce(), bytes, Format.taggedLength(bytes), Format.tagOf(bytes))) {
      return Optional.of(Rejection.FORGED);
    }
    withRound(
        plan.id(),
        token.windowStart(),
        now,
        round -> {
          if (round.onMaskedToken(token, now)) {
            runOf(plan).deadlines().onAnswer(token.windowStart(), now);
          }
        });
    return Optional.empty();
  }

  private Optional<Rejection> onTrusteeAnswer(TrusteeAnswer answer, byte[] bytes, long now) {
    return checkTrustee(answer.plan(), Protocol.TRUSTEES, answer.trustee(), bytes)
        .or(
            () ->
                offer(
                    answer.plan(),
                    answer.windowStart(),
                    now,
                    round -> round.onTrusteeAnswer(answer, now)));
  }

  private Optional<Rejection> onLightAnswer(LightAnswer answer, byte[] bytes, long now) {
    return checkTrustee(answer.plan(), Protocol.TWO_SERVER, answer.lightServer(), bytes)
        .or(
            () ->
                offer(
                    answer.plan(),
                    answer.windowStart(),
                    now,
                    round -> round.onLightAnswer(answer, now)));
  }

  private Optional<Rejection> checkTrustee(
      Bytes planId, Protocol protocol, Bytes trustee, byte[] bytes) {
    LivePlan plan =
        context
            .plans
            .find(planId)
            .filter(found -> found.plan().protocol() == protocol)
            .orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    return plan.trusteeChannel(trustee).filter(key -> isTagged(key, bytes)).isEmpty()
        ? Optional.of(Rejection.FORGED)
        : Optional.empty();
  }

  /**
   * A light server writes to this topic alone, so its receipts reach the policy manager from here.
   */
  private Optional<Rejection> onReceipt(KeyReceipt receipt, byte[] bytes, long now) {
    boolean authentic =
        context.service.trustees(now).stream()
            .map(Identity::keys)
            .filter(keys -> keys.id().equals(receipt.lightServer()))
            .anyMatch(
                keys ->
                    isTagged(
                        KeyReceipt.channel(context.service.agreement(keys), receipt.lightServer()),
                        bytes));
    if (!authentic) {
      return Optional.of(Rejection.FORGED);
    }
    if (!Reports.isAvailable()
        || !Reports.isPoint(receipt.commitment())
        || !Reports.isScalar(receipt.offset())) {
      return Optional.of(Rejection.MALFORMED);
    }
    context.outbox.toManager(new Command.Register(receipt));
    return Optional.empty();
  }

  private static boolean isTagged(MacKey key, byte[] bytes) {
    return key.verifyHmac(bytes, Format.taggedLength(bytes), Format.tagOf(bytes));
  }

  private Optional<Rejection> offer(
      Bytes plan, long windowStart, long now, Function<Round, Optional<Rejection>> step) {
    List<Rejection> rejection = new ArrayList<>(1);
    withRound(plan, windowStart, now, round -> step.apply(round).ifPresent(rejection::add));
    return rejection.stream().findFirst();
  }

  private void onControl(ToCoordinator message, long now) {
    if (message instanceof PlanMembers seats) {
      context.plans.add(seats);
    } else if (message instanceof ToCoordinator.PlanMessage paper) {
      context.papers.add(paper);
    } else if (message instanceof ToCoordinator.Renewed renewed) {
      context.plans.find(renewed.plan()).ifPresent(plan -> context.consents.add(renewed));
    } else if (message instanceof Generation generation) {
      context.plans.install(generation).ifPresent(plan -> onGeneration(plan, now));
    } else if (message instanceof ToCoordinator.Status status) {
      withRound(status.plan(), status.windowStart(), now, round -> round.onStatus(status, now));
    } else if (message instanceof ToCoordinator.Partial partial) {
      withRound(partial.plan(), partial.windowStart(), now, round -> round.onPartial(partial));
    } else if (message instanceof ToCoordinator.ReportTotals totals) {
      withRound(totals.plan(), totals.windowStart(), now, round -> round.onReportTotals(totals));
    } else if (message instanceof ToCoordinator.Advance advance) {
      context.plans.find(advance.plan()).ifPresent(plan -> runOf(plan).deadlines().onAdvance(now));
    } else if (message instanceof ToCoordinator.Deadline barrier) {
      context.plans.find(barrier.plan()).ifPresent(plan -> onBarrier(plan, barrier, now));
    } else if (message instanceof ToCoordinator.Pause pause) {
      withRun(pause.route(), run -> run.pause(pause.fromMillis()));
    } else if (message instanceof ToCoordinator.Resume resume) {
      if (!runs.containsKey(resume.route())) {
        context.outbox.toManager(new Command.Republish(resume.route(), Bytes.EMPTY));
      }
      withRun(resume.route(), GroupRun::resume);
    } else if (message instanceof ToCoordinator.SumLost lost) {
      withRound(lost.plan(), lost.windowStart(), now, round -> round.onSumLost(lost.shard()));
    } else if (message instanceof ToCoordinator.Stop stop) {
      withRun(stop.route(), run -> run.stop(now));
    }
  }

  private void onGeneration(LivePlan plan, long now) {
    runs.computeIfAbsent(
        plan.route(),
        route ->
            new GroupRun(
                context,
                new GroupRun.RunState(route, List.of(), 0, Machine.NEVER, GroupRun.Stage.RUNNING),
                now));
    withRun(plan.route(), run -> run.add(plan));
  }

  private void onBarrier(LivePlan plan, ToCoordinator.Deadline barrier, long now) {
    withRun(
        plan.route(),
        run ->
            run.round(plan.id(), barrier.windowStart())
                .ifPresent(round -> run.onBarrier(round, barrier.sentAt(), now)));
  }

  private void withRun(String route, Consumer<GroupRun> change) {
    GroupRun run = runs.get(route);
    if (run != null) {
      change.accept(run);
      agenda.wake(route, 0);
    }
  }

  private void withRound(Bytes plan, long windowStart, long now, Consumer<Round> step) {
    Optional<GroupRun> run = context.plans.find(plan).map(this::runOf);
    Optional<Round> round = run.flatMap(found -> found.round(plan, windowStart));
    if (round.isPresent() && run.orElseThrow().apply(round.get(), now, step)) {
      agenda.wake(run.orElseThrow().route(), 0);
    }
  }

  private GroupRun runOf(LivePlan plan) {
    return Objects.requireNonNull(runs.get(plan.route()));
  }
}
