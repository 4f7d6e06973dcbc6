package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One window of one plan, from its opening to its row. Every step is durable, and commits with the
 * messages that it sends. What differs between protocols is in its {@link RoundProtocol}.
 *
 * <pre>
 * SWEEPING         a past window; all shards have read their stored records  to COLLECTING
 * COLLECTING       deadline: Close to the shards                             to CLOSING
 * CLOSING          all shards are done                                       to AWAITING_READY
 * AWAITING_READY   all have answered, or the deadline                        fix
 * (any of these)   every member is reported and answered                     fix
 * fix              below the floor: withheld; else announce the set, and Sum to AWAITING_TOKENS
 * AWAITING_TOKENS  all answers and shard totals: released; deadline: withheld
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

  /**
   * @param since when the phase began
   * @param awaitedShards the shards that this phase still has to hear from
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

  /** A fixed set, and who must still answer it. */
  public record Fixed(WindowSet set, AwaitedAnswers answers) {}

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Key key;
  private final MemberFlags flags;
  private final RoundProtocol protocol;
  private RoundState state;
  private @Nullable Fixed fixed;
  private boolean ended;

  private Round(CoordinatorContext context, LivePlan plan, RoundState state) {
    this.context = context;
    this.plan = plan;
    this.state = state;
    this.key = Key.of(plan.id()).and(state.window().start());
    this.flags = new MemberFlags(context.flags, key, plan.members().size());
    this.protocol = context.protocolOf(plan).partIn(this);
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
    context.outbox().toShards(plan.shards(), new ToShard.Open(plan.id(), window, past));
    return round;
  }

  static Round restore(CoordinatorContext context, LivePlan plan, RoundState state) {
    Round round = new Round(context, plan, state);
    round.flags.load();
    if (state.phase() == Phase.AWAITING_TOKENS) {
      WindowSet set = round.currentSet();
      round.fixed = new Fixed(set, round.protocol.answersFor(set));
      round.fixed.answers().load();
      round.protocol.restore();
    }
    return round;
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
    if (flags.allAnswered() && (flags.allReported() || state.phase() == Phase.AWAITING_READY)) {
      fix(now);
    }
  }

  /** Ends the window with a row of these decrypted totals. */
  public void release(Words output) {
    WindowSet set = fixed().set();
    context.rows.release(
        plan,
        window(),
        set.release(window(), output, protocol.noise(set)),
        fixed().answers().sealedPads());
    end();
  }

  /** Ends the window with a row that has no values. */
  public void withhold(Withheld reason) {
    context.rows.withhold(plan, window(), reason);
    context.outbox().requestCommit();
    end();
  }

  /** Ends the window without writing a row. */
  public void end() {
    ended = true;
    context.rounds.delete(key);
    protocol.delete();
    flags.delete();
    if (fixed != null) {
      fixed.answers().delete();
    }
  }

  RoundState state() {
    return state;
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
    // With no controller to ask, a stream is ready as soon as it is complete.
    int complete =
        MemberFlags.COMPLETE | (context.protocolOf(plan).asksControllers() ? 0 : MemberFlags.READY);
    status.complete().forEach(member -> flags.set(member, complete));
    status.proving().forEach(flags::setProving);
    status.excluded().forEach(member -> flags.set(member, MemberFlags.EXCLUDED));
    status.outOfBudget().forEach(member -> flags.set(member, MemberFlags.OUT_OF_BUDGET));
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

  /** Returns whether the answer told anything new. */
  boolean onReady(Ready ready, long now) {
    Refusal refusal = ready.refusal();
    if (fixed != null) {
      // The owner withdrew just too late to be left out, so no token will come.
      if (refusal != null
          && !ready.deferred()
          && fixed.set().contains(ready.member())
          && fixed.answers().awaits(ready.controller())) {
        withhold(Withheld.TOKEN_MISSING);
      }
      return false;
    }
    if (!protocol.joinsOnReady() && refusal == null && !ready.deferred()) {
      return false;
    }
    if (refusal == Refusal.CERTIFICATE_INVALID && !ready.deferred()) {
      flags.setUncertified(ready.member());
    }
    boolean changed = flags.set(ready.member(), flagsOf(ready));
    flags.save();
    fixIfSettled(now);
    return changed;
  }

  void onShardTotal(ToCoordinator.ShardTotal total) {
    if (fixed != null && state.awaitedShards().contains(total.shard())) {
      heardFrom(total.shard());
      protocol.addShardTotal(total);
    }
  }

  /** Asks the shards again, after messages were lost. */
  void resume() {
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
                  plan.id(), window(), state.past(), state.phase() == Phase.CLOSING));
    }
  }

  /** Withholds the window, unless its query is of single readings and so needs no total. */
  void onSumLost(int shard) {
    if (fixed != null
        && state.awaitedShards().contains(shard)
        && plan.disclosure().scope() != Disclosure.Scope.EVENTS) {
      withhold(Withheld.RECORDS_MISSING);
    }
  }

  void timeOut(long now) {
    if (fixed != null) {
      withhold(protocol.onAnswerTimeout());
    } else if (state.phase() == Phase.COLLECTING) {
      enter(Phase.CLOSING, now, plan.shards());
      context.outbox().toShards(plan.shards(), new ToShard.Close(plan.id(), window().start()));
      context.outbox().requestCommit();
    } else {
      long silent =
          plan.members().stream()
              .filter(member -> flags.isUnanswered(member.index()))
              .map(PlanMember::controller)
              .distinct()
              .count();
      context.service().counters().add(ServerCounters.Event.CONTROLLERS_MISSING, "ready", silent);
      fix(now);
    }
  }

  /** Ends a window whose set is not fixed, and frees what controllers have reserved for it. */
  void abandon(Withheld reason) {
    protocol.onAbandon();
    context
        .outbox()
        .toShards(plan.shards(), new ToShard.Sum(plan.id(), window().start(), Bytes.EMPTY));
    withhold(reason);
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

  private void fix(long now) {
    protocol.beforeFix();
    WindowSet set = currentSet();
    AwaitedAnswers answers = protocol.answersFor(set);
    Optional<Withheld> shortfall = set.shortfall(answers.missing());
    if (shortfall.isPresent()) {
      abandon(shortfall.get());
      return;
    }
    enter(Phase.AWAITING_TOKENS, now, set.shards(), protocol.announce(set));
    fixed = new Fixed(set, answers);
    context
        .outbox()
        .toShards(plan.shards(), new ToShard.Sum(plan.id(), window().start(), set.bits()));
    context.outbox().requestCommit();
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
    enter(phase, since, shards, state.setHash());
  }

  private void enter(Phase phase, long since, Collection<Integer> shards, Bytes setHash) {
    state =
        new RoundState(
            plan.id(), window(), state.past(), phase, since, List.copyOf(shards), setHash);
    context.rounds.put(key, state);
  }
}
