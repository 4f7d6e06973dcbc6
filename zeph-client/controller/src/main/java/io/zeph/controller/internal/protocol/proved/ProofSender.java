package io.zeph.controller.internal.protocol.proved;

import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Takes each spent window from its job to its answer. Every step is in a later transaction than the
 * one before, so the function runs only once the window is spent for good.
 *
 * <pre>
 * added     the window is spent
 * waiting   that is committed; a restart begins here
 * running   it is proved in the background, and has its time in the {@link ProofSchedule}
 * sent      the answer is stored and handed out; the job goes with the next transaction
 * </pre>
 */
final class ProofSender {
  /** Bounds the memory of readings and of proofs that wait for their time. */
  private static final int MOST_RUNNING = 64;

  private static final class Running {
    final ProofInputs inputs;
    final CompletableFuture<ProofInputs.Result> result;
    ProofSchedule.Slot slot;

    Running(
        ProofInputs inputs, CompletableFuture<ProofInputs.Result> result, ProofSchedule.Slot slot) {
      this.inputs = inputs;
      this.result = result;
      this.slot = slot;
    }
  }

  private final TokenContext tokens;
  private final PartyContext context;
  private final ControllerPlans plans;
  private final ProofJobs jobs;
  private final ProofSchedule schedule = new ProofSchedule(PartyContext.PROVER_THREADS);
  private final Set<ProofJobs.Id> added = new LinkedHashSet<>();
  private final Set<ProofJobs.Id> waiting = new LinkedHashSet<>();
  private final Map<ProofJobs.Id, Running> running = new LinkedHashMap<>();
  private final List<ProofJobs.Id> sent = new ArrayList<>();

  /**
   * Reads the stored jobs.
   *
   * @param restored whether the ledger is a backup, whose jobs may have been answered since
   */
  ProofSender(TokenContext tokens, ControllerPlans plans, boolean restored) {
    this.tokens = tokens;
    this.context = tokens.party();
    this.plans = plans;
    this.jobs = new ProofJobs(context.ledger());
    jobs.all().forEach(restored ? jobs::delete : waiting::add);
  }

  void add(ProofJobs.Job job, String stream) {
    jobs.add(job, stream, context.now());
    added.add(job.id());
  }

  /** Repeats a window's stored answer. Returns false if it has none, and none is under way. */
  boolean repeat(HeldPlan plan, Window window) {
    ProofJobs.Id id = new ProofJobs.Id(plan.id(), window.start());
    return added.contains(id)
        || waiting.contains(id)
        || running.containsKey(id)
        || resend(plan, window);
  }

  long dueAt() {
    if (!sent.isEmpty() || (!waiting.isEmpty() && running.size() < MOST_RUNNING)) {
      return 0;
    }
    return running.values().stream().mapToLong(each -> each.slot.at()).min().orElse(Long.MAX_VALUE);
  }

  /** Called once before each commit. */
  void step() {
    sent.forEach(jobs::delete);
    sent.clear();
    running.entrySet().removeIf(each -> sendIfDue(each.getKey(), each.getValue()));
    if (running.isEmpty()) {
      schedule.reset();
    }
    while (!waiting.isEmpty() && running.size() < MOST_RUNNING) {
      ProofJobs.Id id = waiting.iterator().next();
      waiting.remove(id);
      withMember(id, this::start);
      if (!running.containsKey(id)) {
        sent.add(id);
      }
    }
    waiting.addAll(added);
    added.clear();
  }

  private void start(ProofJobs.Job job, LocalMember member) {
    if (!resend(member.plan(), job.request().window())) {
      check(job, member)
          .ifPresent(
              inputs ->
                  running.put(
                      job.id(),
                      new Running(
                          inputs,
                          CompletableFuture.supplyAsync(inputs::prove, context.provers()),
                          schedule.next(inputs.keys().program().costs(), context.now()))));
    }
  }

  private boolean sendIfDue(ProofJobs.Id id, Running job) {
    if (context.now() < job.slot.at()) {
      return false;
    }
    if (!job.result.isDone()) {
      while (job.slot.at() <= context.now()) {
        job.slot = job.slot.afterMiss();
      }
      return false;
    }
    // The owner may have withdrawn while the proof was made.
    withMember(
        id,
        (stored, member) ->
            check(stored, member)
                .ifPresent(unused -> send(stored, member, job.inputs, job.result.join())));
    sent.add(id);
    return true;
  }

  private void send(
      ProofJobs.Job job, LocalMember member, ProofInputs inputs, ProofInputs.Result result) {
    Request request = job.request();
    Proof proof = result.proof();
    ProofAnswer answer =
        new ProofAnswer(
            request.plan(),
            request.party(),
            request.window().start(),
            job.setHash(),
            result.outcome(),
            proof == null ? List.of() : proof.outputs(),
            job.pseudonyms(),
            proof == null ? Bytes.EMPTY : proof.bytes(),
            proof == null
                ? Bytes.EMPTY
                : inputs.period().sign(inputs.instance(), proof, member.owner()::sign));
    Bytes message =
        Bytes.wrap(ProofAnswer.FORMAT.encodeTagged(answer, member.participant().channel()::hmac));
    tokens
        .answers()
        .store(
            request.plan(),
            member.plan().plan().lateMillis(),
            request.window(),
            job.setHash(),
            List.of(new AnswerStore.Answer(request.party(), message)));
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    tokens.replies().send(tokens.replies().token(member.plan(), message));
  }

  private boolean resend(HeldPlan plan, Window window) {
    List<Bytes> stored = tokens.answers().all(plan.id(), window);
    stored.forEach(answer -> tokens.replies().resend(plan, answer));
    return !stored.isEmpty();
  }

  /** Makes all checks but the ledger's once more, and tells the transformer if one fails. */
  private Optional<ProofInputs> check(ProofJobs.Job job, LocalMember member) {
    Request request = job.request();
    Checked<ReleaseTerms> terms =
        tokens.enforcer().checkConsent(member, request.epoch(), request.window());
    Checked<ProofInputs> inputs =
        terms.isRefused()
            ? Checked.refuse(terms.refusal())
            : ProofInputs.of(context, member, request, terms.value());
    if (inputs.isRefused()) {
      tokens
          .replies()
          .refuse(
              member.participant(),
              member.index(),
              request.window(),
              request.attempt(),
              inputs.refusal());
    }
    return Optional.ofNullable(inputs.accepted());
  }

  /** Does nothing if the plan has ended or the owner is gone. */
  private void withMember(ProofJobs.Id id, BiConsumer<ProofJobs.Job, LocalMember> action) {
    ProofJobs.Job job = jobs.find(id).orElse(null);
    HeldPlan plan = plans.find(id.plan());
    Participant participant =
        job == null || plan == null ? null : plan.participant(job.request().party());
    if (job != null && participant != null) {
      Optional.ofNullable(participant.member(job.request().member()))
          .ifPresent(member -> action.accept(job, member));
    }
  }
}
