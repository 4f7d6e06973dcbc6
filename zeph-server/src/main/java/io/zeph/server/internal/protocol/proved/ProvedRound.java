package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Verifier;
import io.zeph.server.internal.coordinator.AwaitedAnswers;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.SetAnnouncer;
import io.zeph.server.internal.coordinator.WindowSet;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * One stream's window of a proved function. Once the shard's headers and the controller's proof
 * have both come, it waits in the {@link ProofQueue}.
 */
final class ProvedRound implements RoundProtocol {
  record Cause(Withheld reason) {}

  record Tables(
      Table<ToCoordinator.SensorHeaders> headers, Table<ProofAnswer> answers, Table<Cause> causes) {
    Tables(Store store) {
      this(
          new Table<>(store, FormatId.HELD_HEADERS, ToCoordinator.SensorHeaders.class),
          new Table<>(store, FormatId.HELD_PROOF, ProofAnswer.class),
          new Table<>(store, FormatId.WITHHOLDING_CAUSE, Cause.class));
    }
  }

  /** A proof that only the verifier has yet to accept. */
  record Unverified(ProofKeys keys, Verifier.Claim claim, ProofReceipt receipt, Words pseudonyms) {}

  private final Round round;
  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Tables tables;
  private final ProofQueue queue;

  ProvedRound(Round round, Tables tables, ProofQueue queue) {
    this.round = round;
    this.context = round.context();
    this.plan = round.plan();
    this.tables = tables;
    this.queue = queue;
  }

  /** For a round of one of this protocol's plans. */
  static ProvedRound of(Round round) {
    return (ProvedRound) round.protocol();
  }

  @Override
  public boolean joinsOnReady() {
    return true;
  }

  @Override
  public void onRefusal(Refusal refusal) {
    switch (refusal) {
      case PARAMETERS_NOT_APPROVED -> note(Withheld.PARAMETERS_NOT_APPROVED);
      case SETUP_MISSING -> note(Withheld.SETUP_MISSING);
      case INVALID_BATCHES -> note(Withheld.RECORDS_MISSING);
      default -> {}
    }
  }

  void onUnprovable(Withheld cause) {
    if (round.isFixed()) {
      round.fail(cause);
    } else {
      note(cause);
    }
  }

  @Override
  public Optional<Withheld> shortfall() {
    return tables.causes().get(round.key()).map(Cause::reason);
  }

  @Override
  public AwaitedAnswers answersFor(WindowSet set) {
    return AwaitedAnswers.ofControllers(round, set);
  }

  @Override
  public Bytes announce(WindowSet set) {
    return new SetAnnouncer(round).announce(set, round.flags()::wasAsked);
  }

  @Override
  public void restore() {
    enqueueIfWhole();
  }

  @Override
  public void addShardTotal(ToCoordinator.ShardTotal total) {
    tables.headers().put(round.key(), (ToCoordinator.SensorHeaders) total);
    enqueueIfWhole();
  }

  Optional<Rejection> onAnswer(ProofAnswer answer) {
    if (!round.isFixedTo(answer.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    if (round.fixed().answers().add(answer.party(), Bytes.EMPTY)) {
      switch (answer.outcome()) {
        case PROVED -> {
          tables.answers().put(round.key(), answer);
          enqueueIfWhole();
        }
        case CHECK_FAILED -> round.fail(Withheld.CHECK_FAILED);
        case UNPROVABLE -> round.fail(Withheld.INVALID_PROOF);
      }
    }
    return Optional.empty();
  }

  /** Makes all checks but that of the proof itself. If one fails, the window ends. */
  Optional<Unverified> unverified(long now) {
    if (!round.isFixed() || !round.hasAllParts()) {
      return Optional.empty();
    }
    ToCoordinator.SensorHeaders headers = tables.headers().get(round.key()).orElseThrow();
    ProofAnswer answer = tables.answers().get(round.key()).orElseThrow();
    PlanMember member = plan.firstMemberOf(answer.party()).orElseThrow();
    FunctionPeriod period = ProvedShard.periodOf(plan, member, round.window());
    ProofKeys keys =
        context
            .service()
            .proofKeys(period.shape(), now)
            .filter(found -> plan.plan().setup().equals(new ProtocolSetup.Proved(found.id())))
            .orElse(null);
    if (keys == null) {
      // The owner has spent the window, so it waits for the file for as long as it could recover.
      if (now - round.window().end() > context.service().timing().maxLatePeriod().toMillis()) {
        round.fail(Withheld.SETUP_MISSING);
      } else {
        queue.addLater(plan.id(), round.window().start(), now);
      }
      return Optional.empty();
    }
    Bytes owner = context.certificateOf(member);
    ProofReceipt receipt =
        new ProofReceipt(
            period,
            headers.sensor(),
            headers.headers(),
            owner,
            answer.outputs(),
            answer.proof(),
            answer.signature(),
            now,
            context.service().certificate(),
            Bytes.EMPTY);
    Optional<Verifier.Claim> claim = receipt.claim(Trust.parseUnverified(owner).keys());
    if (claim.isEmpty() || answer.pseudonyms().length() != plan.disclosure().pseudonyms().size()) {
      round.fail(Withheld.INVALID_PROOF);
      return Optional.empty();
    }
    return Optional.of(new Unverified(keys, claim.get(), receipt, answer.pseudonyms()));
  }

  void conclude(Unverified proof, boolean valid) {
    if (!valid) {
      round.fail(Withheld.INVALID_PROOF);
      return;
    }
    context.outbox().toReceipts(proof.receipt().countersigned(context.service().keys()));
    LongStream outputs = proof.receipt().outputs().stream().mapToLong(Long::longValue);
    round.release(
        Words.wrap(
            LongStream.concat(outputs, Arrays.stream(proof.pseudonyms().array())).toArray()));
  }

  @Override
  public NoiseShares noise(WindowSet set) {
    return NoiseShares.ofOwners(0, 0);
  }

  /** A controller proves its streams' windows in turn, and they all end at once. */
  @Override
  public Duration answerTimeout() {
    TimeLimits timing = context.service().timing();
    return timing.tokenTimeout().plus(timing.controllerTimeout());
  }

  @Override
  public Withheld onAnswerTimeout() {
    context.service().counters().add(ServerCounters.Event.CONTROLLERS_MISSING, "token", 1);
    return Withheld.TOKEN_MISSING;
  }

  @Override
  public void remind() {
    announce(round.fixed().set());
  }

  @Override
  public void onDormant() {
    tables.causes().delete(round.key());
    if (!round.isFixed()) {
      onAbandon();
    }
  }

  @Override
  public void onAbandon() {
    new SetAnnouncer(round).callOff(round.flags()::wasAsked);
  }

  @Override
  public void delete() {
    tables.headers().delete(round.key());
    tables.answers().delete(round.key());
    tables.causes().delete(round.key());
  }

  private void note(Withheld cause) {
    tables.causes().put(round.key(), new Cause(cause));
  }

  private void enqueueIfWhole() {
    if (round.hasAllParts()) {
      queue.add(plan.id(), round.window().start());
    }
  }
}
