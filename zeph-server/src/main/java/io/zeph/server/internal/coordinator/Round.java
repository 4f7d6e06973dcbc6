package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One window of one plan, from its opening to its row. Every step is durable, and commits with the
 * messages that it sends.
 *
 * <pre>
 * SWEEPING         a past window; all shards have read their stored records  to COLLECTING
 * COLLECTING       deadline: Close to the shards                             to CLOSING
 * CLOSING          all shards are done                                       to AWAITING_READY
 * AWAITING_READY   all have answered, or the deadline                        fix
 * (any of these)   every seat is reported and answered                       fix
 * fix              below the floor: withheld; else MEMBERS, and Sum          to AWAITING_TOKENS
 * AWAITING_TOKENS  all tokens and partial sums: released; deadline: withheld
 * </pre>
 *
 * <p>With trustees, a masked token stands for READY, the set goes to the trustees in place of
 * MEMBERS, and their answers are the tokens that the last phase awaits. Under two-server a valid
 * report stands for READY, and the light server's answer is the one token.
 */
final class Round {
  enum Phase {
    SWEEPING,
    COLLECTING,
    CLOSING,
    AWAITING_READY,
    AWAITING_TOKENS
  }

  /**
   * @param since when the phase began
   * @param awaitedShards the shards whose word this phase still needs
   * @param setHash empty until the set is fixed
   */
  record RoundState(
      Bytes plan,
      Window window,
      boolean past,
      Phase phase,
      long since,
      List<Integer> awaitedShards,
      Bytes setHash) {}

  /** What follows from a fixed set. */
  private record Fixed(WindowSet members, AwaitedAnswers answers) {}

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Key key;
  private final MemberFlags flags;
  private final MaskedTokens masked;
  private final ReportTotals reports;
  private RoundState state;
  private @Nullable Fixed fixed;
  private Words sum = Words.EMPTY;
  private boolean ended;

  private Round(CoordinatorContext context, LivePlan plan, RoundState state) {
    this.context = context;
    this.plan = plan;
    this.state = state;
    this.key = Key.of(plan.id()).and(state.window().start());
    this.flags = new MemberFlags(context.flags, key, plan.seats().size());
    this.masked = new MaskedTokens(context, plan, state.window(), key, flags);
    this.reports = new ReportTotals(context, plan, state.window(), key);
  }

  static Round open(
      CoordinatorContext context, LivePlan plan, Window window, boolean past, long now) {
    Phase phase = past ? Phase.SWEEPING : Phase.COLLECTING;
    Round round =
        new Round(
            context,
            plan,
            new RoundState(plan.id(), window, past, phase, now, List.of(), Bytes.EMPTY));
    round.enter(phase, now, past ? plan.shards() : Set.of());
    context.outbox.toShards(plan.shards(), new ToShard.Open(plan.id(), window, past));
    return round;
  }

  static Round restore(CoordinatorContext context, LivePlan plan, RoundState state) {
    Round round = new Round(context, plan, state);
    round.flags.load();
    if (state.phase() == Phase.AWAITING_TOKENS) {
      WindowSet members = new WindowSet(plan, round.flags, context.service.partitions());
      round.expectAnswers(members).load();
      round.sum =
          context.sums.get(round.key).map(CoordinatorContext.RunningSum::words).orElse(Words.EMPTY);
    }
    return round;
  }

  LivePlan plan() {
    return plan;
  }

  RoundState state() {
    return state;
  }

  boolean isFixed() {
    return fixed != null;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean waitsOnReservations() {
    return flags.anyDeferred();
  }

  /** Whether a deadline can end this phase. A slow shard is waited for, since it loses nothing. */
  boolean canTimeOut() {
    return switch (state.phase()) {
      case SWEEPING, CLOSING -> false;
      case COLLECTING, AWAITING_READY -> true;
      case AWAITING_TOKENS -> fixed != null && fixed.answers().missing() > 0;
    };
  }

  void onStatus(ToCoordinator.Status status, long now) {
    if (isFixed()) {
      return;
    }
    int complete = MemberFlags.COMPLETE | (plan.isTwoServer() ? MemberFlags.READY : 0);
    status.complete().forEach(seat -> flags.set(seat, complete));
    status.proving().forEach(flags::setProving);
    status.excluded().forEach(seat -> flags.set(seat, MemberFlags.EXCLUDED));
    status.outOfBudget().forEach(seat -> flags.set(seat, MemberFlags.OUT_OF_BUDGET));
    flags.save();
    if (state.phase() == Phase.SWEEPING && status.milestone() == ToCoordinator.Milestone.SWEPT) {
      if (heardFrom(status.shard())) {
        enter(Phase.COLLECTING, now, Set.of());
      }
    } else if (state.phase() == Phase.CLOSING
        && status.milestone() == ToCoordinator.Milestone.DONE
        && heardFrom(status.shard())) {
      enter(Phase.AWAITING_READY, now, Set.of());
    }
    fixIfSettled(now);
  }

  /** Returns whether the answer was news. */
  boolean onReady(Ready ready, long now) {
    Refusal refusal = ready.refusal();
    if (fixed != null) {
      // The owner withdrew just too late to be left out, so no token will come.
      if (refusal != null
          && !ready.deferred()
          && fixed.members().contains(ready.member())
          && fixed.answers().awaits(ready.controller())) {
        end(Withheld.TOKEN_MISSING);
      }
      return false;
    }
    if (plan.hasTrustees() && refusal == null && !ready.deferred()) {
      // Only a token puts a stream into the set.
      return false;
    }
    if (refusal == Refusal.CERTIFICATE_INVALID && !ready.deferred()) {
      flags.setUncertified(ready.member());
    }
    boolean news = flags.set(ready.member(), flagsOf(ready));
    flags.save();
    fixIfSettled(now);
    return news;
  }

  Optional<Rejection> onToken(Token token) {
    if (fixed == null || plan.hasTrustees() || !state.setHash().equals(token.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    Disclosure disclosure = plan.disclosure();
    if (token.values().length() != plan.plan().outputWidth()
        || !fixed.answers().fits(token.sealedPad())
        || token.payloadKeys().size() != disclosure.rawAttributes().size()
        || !token.payloadKeys().stream().allMatch(this::coversWindow)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!fixed.answers().add(token.controller(), token.sealedPad())) {
      return Optional.empty();
    }
    if (disclosure.scope() == Disclosure.Scope.EVENTS) {
      context.outbox.toShards(
          plan.shards(),
          new ToShard.Reveal(plan.id(), state.window(), token.payloadKeys(), token.values()));
      context.service.counters().count(ServerCounters.Event.WINDOWS_RELEASED);
      context.outbox.requestCommit();
      forget();
    } else {

      add(token.values(), fixed);
    }
    return Optional.empty();
  }

  /** Returns whether the token was news. One that comes after the set stays masked for ever. */
  boolean onMaskedToken(MaskedToken token, long now) {
    if (isFixed() || !masked.add(token)) {
      return false;
    }
    fixIfSettled(now);
    return true;
  }

  Optional<Rejection> onTrusteeAnswer(TrusteeAnswer answer, long now) {
    if (fixed == null || !state.setHash().equals(answer.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    Refusal refusal = answer.refusal();
    if (refusal != null) {
      if (fixed.answers().awaits(answer.trustee())) {
        context.service.counters().add(ServerCounters.Event.TRUSTEE_REFUSALS, refusal.code(), 1);
        if (refusal == Refusal.UNKNOWN_PLAN) {
          masked.remind(answer.trustee(), fixed.members(), now);
        } else {
          masked.blame(answer.wrongTags(), fixed.members());
          end(reasonFor(refusal));
        }
      }
    } else if (answer.values().length() != plan.plan().outputWidth()
        || !fixed.answers().fits(answer.sealedPad())) {
      return Optional.of(Rejection.MALFORMED);
    } else if (fixed.answers().add(answer.trustee(), answer.sealedPad())) {
      add(answer.values(), fixed);
    }
    return Optional.empty();
  }

  Optional<Rejection> onLightAnswer(LightAnswer answer, long now) {
    if (fixed == null || !state.setHash().equals(answer.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    Refusal refusal = answer.refusal();
    if (refusal == null && !reports.fits(answer.pads())) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (refusal == null && fixed.answers().add(answer.lightServer(), Bytes.EMPTY)) {
      reports.setPads(answer.pads());
      openIfWhole(fixed);
    } else if (refusal != null && fixed.answers().awaits(answer.lightServer())) {
      context.service.counters().add(ServerCounters.Event.TRUSTEE_REFUSALS, refusal.code(), 1);
      switch (refusal) {
        case UNKNOWN_PLAN -> reports.remind(fixed.members(), now);
        case CONSENT_MISSING -> reports.supplyConsent(fixed.members(), now);
        case BUDGET_EXHAUSTED -> end(Withheld.BUDGET_EXHAUSTED);
        case INTERVAL_SPENT -> end(Withheld.INTERVAL_SPENT);
        default -> end(reasonFor(refusal));
      }
    }
    return Optional.empty();
  }

  void onReportTotals(ToCoordinator.ReportTotals part) {
    if (fixed != null && state.awaitedShards().contains(part.shard())) {
      heardFrom(part.shard());
      reports.addTotals(part.totals());
      openIfWhole(fixed);
    }
  }

  void onPartial(ToCoordinator.Partial partial) {
    if (fixed != null && state.awaitedShards().contains(partial.shard())) {
      heardFrom(partial.shard());
      // Holder bits have no ciphertexts.
      add(Words.wrap(Arrays.copyOf(partial.sum().array(), plan.plan().outputWidth())), fixed);
    }
  }

  /** Asks the shards again, after messages were lost. */
  void resume() {
    if (fixed != null) {
      context.outbox.toShards(
          state.awaitedShards(),
          new ToShard.SumAgain(plan.id(), state.window().start(), fixed.members().set()));
    } else if (state.phase() != Phase.AWAITING_READY) {
      context.outbox.toShards(
          plan.shards(),
          new ToShard.Reopen(
              plan.id(), state.window(), state.past(), state.phase() == Phase.CLOSING));
    }
  }

  /** Single readings need no total. */
  void onSumLost(int shard) {
    if (fixed != null
        && state.awaitedShards().contains(shard)
        && plan.disclosure().scope() != Disclosure.Scope.EVENTS) {
      end(Withheld.RECORDS_MISSING);
    }
  }

  void timeOut(long now) {
    if (fixed != null && plan.hasTrustees()) {
      end(reports.awaitsConsent() ? Withheld.TRUSTEE_REFUSED : Withheld.TRUSTEE_MISSING);
    } else if (fixed != null) {
      countMissing("token", fixed.answers().missing());
      end(Withheld.TOKEN_MISSING);
    } else if (state.phase() == Phase.COLLECTING) {
      enter(Phase.CLOSING, now, plan.shards());
      context.outbox.toShards(plan.shards(), new ToShard.Close(plan.id(), state.window().start()));
      context.outbox.requestCommit();
    } else {
      countMissing(
          "ready",
          plan.seats().stream()
              .filter(seat -> flags.isUnanswered(seat.index()))
              .map(PlanMember::controller)
              .distinct()
              .count());
      fix(now);
    }
  }

  /** Ends a window whose set is not fixed, and frees what controllers have reserved for it. */
  void abandon(Withheld reason) {
    if (isMasked()) {
      masked.close();
    } else if (!plan.isTwoServer()) {
      context.callOff(plan, state.window(), flags::wasAsked);
    }
    context.outbox.toShards(
        plan.shards(), new ToShard.Sum(plan.id(), state.window().start(), Bytes.EMPTY));
    end(reason);
  }

  private boolean coversWindow(List<Bytes> keys) {
    long tickMillis = plan.disclosure().tickMillis();
    try {
      ReleasedPayloadKeys.of(
          state.window().start() / tickMillis, state.window().end() / tickMillis, keys);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static Withheld reasonFor(Refusal ofTrustee) {
    return switch (ofTrustee) {
      case BEFORE_RESTORE -> Withheld.BEFORE_RESTORE;
      case CERTIFICATE_INVALID -> Withheld.CERTIFICATES_INVALID;
      default -> Withheld.TRUSTEE_REFUSED;
    };
  }

  private static int flagsOf(Ready ready) {
    Refusal refusal = ready.refusal();
    if (ready.deferred()) {
      return MemberFlags.DEFERRED;
    }
    if (refusal == null) {
      return MemberFlags.READY;
    }
    return MemberFlags.REFUSED
        | switch (refusal) {
          case BUDGET_EXHAUSTED -> MemberFlags.OUT_OF_BUDGET;
          case INTERVAL_SPENT -> MemberFlags.ALREADY_SPENT;
          case BEFORE_RESTORE, SUSPENDED -> MemberFlags.RESTORED;
          default -> 0;
        };
  }

  private void fixIfSettled(long now) {
    if (flags.allAnswered() && (flags.allReported() || state.phase() == Phase.AWAITING_READY)) {
      fix(now);
    }
  }

  private void fix(long now) {
    if (isMasked()) {
      masked.excludeSpoilers();
    }
    WindowSet members = new WindowSet(plan, flags, context.service.partitions());
    Optional<Withheld> shortfall = members.shortfall();
    if (shortfall.isPresent()) {
      abandon(shortfall.get());
      return;
    }
    enter(Phase.AWAITING_TOKENS, now, members.shards(), announce(members));
    expectAnswers(members);
    context.outbox.toShards(
        plan.shards(), new ToShard.Sum(plan.id(), state.window().start(), members.set()));
    context.outbox.requestCommit();
  }

  /** Shows the set to those who must answer it, and returns its hash. */
  private Bytes announce(WindowSet members) {
    if (!plan.hasTrustees()) {
      return context.announce(
          plan, state.window(), members.set(), members.provers(), flags::wasAsked);
    }
    if (plan.isTwoServer()) {
      return reports.begin(members);
    }
    MaskedTokens.Shown shown = masked.showToTrustees(members);
    masked.close();
    sum = shown.total();
    context.sums.put(key, new CoordinatorContext.RunningSum(sum));
    return shown.setHash();
  }

  private AwaitedAnswers expectAnswers(WindowSet members) {
    fixed = new Fixed(members, new AwaitedAnswers(context, plan, key, flags, members));
    return fixed.answers();
  }

  private void add(Words words, Fixed set) {
    sum = sum.plus(words);
    if (isWhole(set)) {
      release(sum, set);
    } else {
      context.sums.put(key, new CoordinatorContext.RunningSum(sum));
    }
  }

  private void openIfWhole(Fixed set) {
    if (isWhole(set)) {
      reports
          .open(set.members())
          .ifPresentOrElse(output -> release(output, set), () -> end(Withheld.UNDECODABLE));
    }
  }

  private boolean isWhole(Fixed set) {
    return set.answers().missing() == 0 && state.awaitedShards().isEmpty();
  }

  private void release(Words output, Fixed set) {
    context.release(
        plan,
        state.window(),
        set.members().release(state.window(), output),
        set.answers().sealedPads());
    forget();
  }

  private boolean isMasked() {
    return plan.plan().protocol() == Protocol.TRUSTEES;
  }

  /** Returns whether that was the last shard. */
  private boolean heardFrom(int shard) {
    List<Integer> rest = state.awaitedShards().stream().filter(each -> each != shard).toList();
    enter(state.phase(), state.since(), rest);
    return rest.isEmpty();
  }

  private void enter(Phase phase, long since, Collection<Integer> shards) {
    enter(phase, since, shards, state.setHash());
  }

  private void enter(Phase phase, long since, Collection<Integer> shards, Bytes setHash) {
    state =
        new RoundState(
            plan.id(), state.window(), state.past(), phase, since, List.copyOf(shards), setHash);
    context.rounds.put(key, state);
  }

  private void countMissing(String step, long controllers) {
    context.service.counters().add(ServerCounters.Event.CONTROLLERS_MISSING, step, controllers);
  }

  private void end(Withheld reason) {
    context.withhold(plan, state.window(), reason);
    context.outbox.requestCommit();
    forget();
  }

  private void forget() {
    ended = true;
    context.rounds.delete(key);
    context.sums.delete(key);
    if (isMasked()) {
      masked.delete();
    } else if (plan.isTwoServer()) {
      reports.delete();
    }
    flags.delete();
    if (fixed != null) {
      fixed.answers().delete();
    }
  }
}
