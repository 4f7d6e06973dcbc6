package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run of one window under one plan. Every step is durable, and commits with the messages that
 * it sends. What differs between protocols is in its {@link RoundProtocol}.
 *
 * <pre>
 * SWEEPING         a past window; all shards have read their stored records  to COLLECTING
 * COLLECTING       deadline: Close to the shards                             to CLOSING
 * CLOSING          all shards are done; a later run starts here              to AWAITING_READY
 * AWAITING_READY   all have answered, or the deadline                        fix
 * (any of these)   every member is reported and answered                     fix
 * fix              once, if streams have come since Close: Sweep             to CLOSING
 *                  below the floor: ends; else announce the set, and Sum     to AWAITING_TOKENS
 * AWAITING_TOKENS  all answers and shard totals, or the deadline: ends
 * </pre>
 */
public final class Round {
  enum Phase {
    SWEEPING,
    COLLECTING,
    CLOSING,
    AWAITING_READY,
    AWAITING_TOKENS
  }

  /** A fixed set, and who must still answer it. */
  public record Fixed(WindowSet set, AwaitedAnswers answers) {}

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Key key;
  private final MemberFlags flags;
  private final LateStreams late;
  private final Deadlines deadlines;
  private final RoundProtocol protocol;
  private final Subtotals subtotals = new Subtotals();
  private RoundState state;
  private @Nullable Fixed fixed;
  private @Nullable Ending ending;
  private boolean sawIdleStream;

  /** Takes up a window in a state, with whatever is stored of it. It sends nothing. */
  Round(CoordinatorContext context, LivePlan plan, RoundState state, Deadlines deadlines) {
    this.context = context;
    this.plan = plan;
    this.state = state;
    this.deadlines = deadlines;
    this.key = Key.of(plan.id()).and(state.window().start());
    this.flags = new MemberFlags(context.flags, key, plan.members());
    this.late = new LateStreams(context.lateStreams, plan, state.window());
    this.protocol = context.protocolOf(plan).partIn(this);
    flags.load();
    if (state.phase() == Phase.AWAITING_TOKENS) {
      WindowSet set = currentSet();
      fixed = new Fixed(set, protocol.answersFor(set));
      fixed.answers().load();
      protocol.restore();
    }
  }

  /** Starts the first run, which waits for records. */
  void open(long now) {
    boolean past = state.past();
    enter(past ? Phase.SWEEPING : Phase.COLLECTING, now, past ? plan.shards() : Set.of());
    context.outbox().toShards(plan.shards(), new ToShard.Open(plan.id(), window(), past));
  }

  /** Starts in place of a round whose borders have moved, and of which nobody has been asked. */
  void openInstead(long now) {
    enter(Phase.COLLECTING, now, Set.of());
    resume();
  }

  /** Has the shards take all that they have stored, and wait for nothing more. */
  void sweep(long now) {
    subtotals.clear();
    late.all(each -> each == LateStreams.State.ARRIVED)
        .forEach(member -> late.set(member, LateStreams.State.MISSING));
    late.save();
    enter(Phase.CLOSING, now, plan.shards());
    context.outbox().toShards(plan.shards(), new ToShard.Sweep(plan.id(), window(), attempt()));
    context.outbox().requestCommit();
  }

  /** Goes on with a fixed set that was dormant. */
  void wake(long now) {
    enter(Phase.AWAITING_TOKENS, now, Set.of());
  }

  public CoordinatorContext context() {
    return context;
  }

  public LivePlan plan() {
    return plan;
  }

  public Window window() {
    return state.window();
  }

  /** How often the window has been run under this plan before. */
  public int attempt() {
    return state.terms().attempt();
  }

  /** Where this window's state is in each table. */
  public Key key() {
    return key;
  }

  public MemberFlags flags() {
    return flags;
  }

  public RoundProtocol protocol() {
    return protocol;
  }

  public boolean isFixed() {
    return fixed != null;
  }

  /** Only for a window whose set is fixed. */
  public Fixed fixed() {
    return Objects.requireNonNull(fixed);
  }

  /** Whether an answer to the set with this hash belongs to this window. */
  public boolean isFixedTo(Bytes setHash) {
    return fixed != null && state.setHash().equals(setHash);
  }

  /** Whether every answer to the fixed set and every shard's total has come. */
  public boolean hasAllParts() {
    return fixed().answers().missing() == 0 && state.awaitedShards().isEmpty();
  }

  /** Fixes the set if nobody is left to wait for. */
  public void fixIfSettled(long now) {
    if (flags.allAnswered()
        && (flags.allReported()
            || (state.phase() == Phase.AWAITING_READY && !waitsForUploads(now)))) {
      fix(now);
    }
  }

  /** Notes what has become of a stream that the set may not have. */
  public void note(int member, LateStreams.State news) {
    late.note(member, news);
  }

  /** Ends with these decrypted totals. */
  public void release(Words output) {
    WindowSet set = fixed().set();
    Release release = set.release(window(), output, protocol.noise(set));
    ending = new Ending.Released(RowPart.of(plan.id(), release, fixed().answers().sealedPads()));
  }

  /** Ends with a fixed set that can never open. */
  public void fail(Withheld reason) {
    ending = new Ending.Failed(reason);
  }

  /** Ends a window of single readings, whose shard writes the rows. */
  public void endRevealed() {
    ending = new Ending.Revealed();
  }

  RoundState state() {
    return state;
  }

  @Nullable Ending ending() {
    return ending;
  }

  /** What can still come of each stream, with those of the set in a given state. Not yet saved. */
  LateStreams lateStreams(LateStreams.State inSet) {
    for (PlanMember each : plan.members()) {
      int member = each.index();
      late.set(member, flags.isInSet(member) ? inSet : leftOut(member, late.get(member)));
    }
    return late;
  }

  /** Removes all that a later run, or a late answer, will not need. */
  void suspend() {
    context.rounds.delete(key);
    protocol.onDormant();
    if (fixed == null) {
      flags.delete();
    }
  }

  /** Removes the round, all but its {@link #lateStreams}, and releases whoever waits for a set. */
  void discard() {
    if (fixed == null) {
      protocol.onAbandon();
    } else {
      fixed.answers().delete();
    }
    context.rounds.delete(key);
    protocol.delete();
    flags.delete();
  }

  void discardLateStreams() {
    late.delete();
  }

  /** The complete streams whose controllers are silent, if the window could open with them. */
  int absentStreams() {
    return flags.complete() < plan.plan().floor() ? 0 : flags.absent();
  }

  boolean waitsOnReservations() {
    return flags.anyDeferred();
  }

  /** Whether a deadline can end this phase. A slow shard is waited for, since it loses nothing. */
  boolean canTimeOut() {
    return switch (state.phase()) {
      case SWEEPING, CLOSING -> false;
      case COLLECTING, AWAITING_READY -> true;
      case AWAITING_TOKENS -> fixed().answers().missing() > 0 && state.awaitedShards().isEmpty();
    };
  }

  void onStatus(ToCoordinator.Status status, long now) {
    if (isFixed() || status.attempt() != attempt()) {
      return;
    }
    // With no controller to ask, a stream is ready as soon as it is complete.
    int complete =
        MemberFlags.COMPLETE | (context.protocolOf(plan).asksControllers() ? 0 : MemberFlags.READY);
    status.complete().forEach(member -> flags.set(member, complete));
    status.proving().forEach(flags::setProving);
    status.excluded().forEach(member -> flags.set(member, MemberFlags.EXCLUDED));
    status.outOfBudget().forEach(member -> flags.set(member, MemberFlags.OUT_OF_BUDGET));
    status.postponed().forEach(member -> note(member, LateStreams.State.POSTPONED));
    sawIdleStream |= !status.idle().isEmpty();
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

  /** Returns for how many streams the answers told anything new. */
  int onReady(ReadyBatch answers, long now) {
    int news = 0;
    for (int member : answers.members()) {
      news += take(answers.answerFor(member)) ? 1 : 0;
    }
    if (fixed == null && answers.attempt() == attempt()) {
      flags.save();
      fixIfSettled(now);
    }
    return news;
  }

  private boolean take(Ready ready) {
    Refusal refusal = ready.refusal();
    if (ready.attempt() != attempt()) {
      return false;
    }
    if (fixed != null && !fixed.set().contains(ready.member())) {
      note(ready.member(), newsOf(refusal, ready.deferred()));
    }
    if (refusal == Refusal.WINDOW_CLOSED) {
      return false;
    }
    if (fixed != null) {
      // The owner withdrew just too late to be left out, so no token will come.
      if (refusal != null
          && refusal != Refusal.WITHDRAWING
          && !ready.deferred()
          && fixed.set().contains(ready.member())
          && fixed.answers().awaits(ready.party())) {
        fail(Withheld.TOKEN_MISSING);
      }
      return false;
    }
    if (newsOf(refusal, ready.deferred()) == LateStreams.State.POSTPONED) {
      note(ready.member(), LateStreams.State.POSTPONED);
    }
    if (!protocol.joinsOnReady() && refusal == null && !ready.deferred()) {
      return false;
    }
    if (refusal != null && !ready.deferred()) {
      protocol.onRefusal(refusal);
    }
    if (refusal == Refusal.CERTIFICATE_INVALID && !ready.deferred()) {
      flags.setUncertified(ready.member());
    }
    if (refusal == Refusal.TIME_ZONE_DIFFERS) {
      flags.setOtherZoneData(ready.member());
    }
    return flags.set(ready.member(), flagsOf(ready));
  }

  void onSubtotal(ToCoordinator.Subtotal subtotal) {
    if (state.phase() == Phase.CLOSING && subtotal.attempt() == attempt()) {
      subtotals.add(subtotal);
    }
  }

  void onShardTotal(ToCoordinator.ShardTotal total) {
    if (fixed != null && state.awaitedShards().contains(total.shard())) {
      heardFrom(total.shard());
      protocol.addShardTotal(total);
    }
  }

  /** Asks the shards again, after messages were lost. */
  void resume() {
    subtotals.clear();
    if (fixed != null) {
      context
          .outbox()
          .toShards(
              state.awaitedShards(),
              new ToShard.SumAgain(plan.id(), window().start(), fixed.set().bits()));
    } else if (state.phase() != Phase.AWAITING_READY) {
      context
          .outbox()
          .toShards(
              plan.shards(),
              new ToShard.Reopen(
                  plan.id(), window(), state.past(), state.phase() == Phase.CLOSING, attempt()));
    }
  }

  /** Gives up the set, unless its query is of single readings and so needs no total. */
  void onSumLost(int shard) {
    if (fixed == null || !state.awaitedShards().contains(shard)) {
      return;
    }
    if (plan.disclosure().scope() == Disclosure.Scope.EVENTS) {
      heardFrom(shard);
    } else {
      fail(Withheld.RECORDS_MISSING);
    }
  }

  void timeOut(long now) {
    if (fixed != null) {
      ending = new Ending.Unanswered(protocol.onAnswerTimeout());
    } else if (state.phase() == Phase.COLLECTING) {
      enter(Phase.CLOSING, now, plan.shards());
      context.outbox().toShards(plan.shards(), new ToShard.Close(plan.id(), window().start()));
      context.outbox().requestCommit();
    } else {
      long silent =
          plan.members().stream()
              .filter(member -> flags.isUnanswered(member.index()))
              .map(PlanMember::party)
              .distinct()
              .count();
      context.service().counters().add(ServerCounters.Event.CONTROLLERS_MISSING, "ready", silent);
      fix(now);
    }
  }

  /** Ends without a set, and has the shards forget the window. */
  void abandon(Withheld reason) {
    context
        .outbox()
        .toShards(plan.shards(), new ToShard.Sum(plan.id(), window().start(), Bytes.EMPTY));
    ending = new Ending.Unfixed(reason);
  }

  /** What an answer says of its stream's chances in a later run. */
  static LateStreams.State newsOf(@Nullable Refusal refusal, boolean deferred) {
    if (refusal == null || deferred) {
      return LateStreams.State.ARRIVED;
    }
    return switch (refusal) {
      case WINDOW_CLOSED -> LateStreams.State.ARRIVED;
      case UNKNOWN_PLAN,
          NOT_RESERVED,
          TOO_MANY_WINDOWS,
          SUSPENDED,
          CERTIFICATE_INVALID,
          TIME_ZONE_DIFFERS,
          SETUP_MISSING,
          WITHDRAWING ->
          LateStreams.State.POSTPONED;
      default -> LateStreams.State.OUT;
    };
  }

  private LateStreams.State leftOut(int member, LateStreams.State noted) {
    if (flags.has(member, MemberFlags.EXCLUDED)) {
      return LateStreams.State.OUT;
    }
    if (flags.has(member, MemberFlags.REFUSED)) {
      return noted == LateStreams.State.POSTPONED ? noted : LateStreams.State.OUT;
    }
    if (noted == LateStreams.State.MISSING && flags.has(member, MemberFlags.COMPLETE)) {
      return flags.has(member, MemberFlags.DEFERRED)
          ? LateStreams.State.POSTPONED
          : LateStreams.State.UNANSWERED;
    }
    return noted;
  }

  /**
   * Devices that come back upload in parallel. A set fixed in the middle of that would leave the
   * last of them too few for a revision.
   */
  private boolean waitsForUploads(long now) {
    return plan.query().emitChanges()
        && !state.past()
        && !state.sweptTwice()
        && deadlines.seesUploads(now);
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
          case INTERVAL_SPENT, ALREADY_ANSWERED -> MemberFlags.ALREADY_SPENT;
          case BEFORE_RESTORE, SUSPENDED -> MemberFlags.RESTORED;
          default -> 0;
        };
  }

  private void fix(long now) {
    if (!state.sweptTwice()
        && !flags.allReported()
        && late.any(each -> each == LateStreams.State.ARRIVED)) {
      state = state.asSweptTwice();
      sweep(now);
      return;
    }
    protocol.beforeFix();
    WindowSet set = currentSet();
    AwaitedAnswers answers = protocol.answersFor(set);
    if (!set.meetsFloor()) {
      abandon(
          protocol
              .shortfall()
              .orElseGet(
                  () -> set.shortfall(member -> leftOut(member, late.get(member)), sawIdleStream)));
      return;
    }
    if (!fitsRow(answers.missing())) {
      abandon(Withheld.RESULT_TOO_LARGE);
      return;
    }
    state = state.fixedTo(protocol.announce(set));
    enter(Phase.AWAITING_TOKENS, now, set.shards());
    fixed = new Fixed(set, answers);
    List<ToCoordinator.Partial> known = subtotals.takeFor(set);
    known.forEach(this::onShardTotal);
    // With no set, the shards only forget the window.
    Bytes toSum = known.isEmpty() ? set.bits() : Bytes.EMPTY;
    context.outbox().toShards(plan.shards(), new ToShard.Sum(plan.id(), window().start(), toSum));
    context.outbox().requestCommit();
  }

  /** Checked before anybody spends more on a row that could not be written. */
  private boolean fitsRow(int answeringParties) {
    return plan.plan().recipient() == null
        || plan.generation()
            .sealedRowFits(answeringParties, context.parts.of(state.terms().origin(), window()));
  }

  private WindowSet currentSet() {
    return new WindowSet(plan, flags, context.service().partitions());
  }

  /** Returns whether that was the last shard. */
  private boolean heardFrom(int shard) {
    List<Integer> rest = state.awaitedShards().stream().filter(each -> each != shard).toList();
    enter(state.phase(), state.since(), rest);
    return rest.isEmpty();
  }

  private void enter(Phase phase, long since, Collection<Integer> shards) {
    state = state.in(phase, since, shards);
    context.rounds.put(key, state);
  }
}
