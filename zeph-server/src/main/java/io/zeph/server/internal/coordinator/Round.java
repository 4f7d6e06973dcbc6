package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.server.internal.message.Seat;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Counters;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.Collection;
import java.util.HashSet;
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
   */
  record RoundState(
      Bytes plan,
      Window window,
      boolean past,
      Phase phase,
      long since,
      List<Integer> awaitedShards) {}

  /** What follows from a fixed set. */
  private record Fixed(Membership members, Bytes setHash, Set<Bytes> awaitedControllers) {}

  private final Desk desk;
  private final LivePlan plan;
  private final Key key;
  private final SeatFlags flags;
  private RoundState state;
  private @Nullable Fixed fixed;
  private Words sum = Words.EMPTY;
  private boolean ended;

  private Round(Desk desk, LivePlan plan, RoundState state) {
    this.desk = desk;
    this.plan = plan;
    this.state = state;
    this.key = Key.of(plan.id()).and(state.window().start());
    this.flags = new SeatFlags(desk.flags, key, plan.seats().size());
  }

  static Round open(Desk desk, LivePlan plan, Window window, boolean past, long now) {
    Phase phase = past ? Phase.SWEEPING : Phase.COLLECTING;
    Round round =
        new Round(desk, plan, new RoundState(plan.id(), window, past, phase, now, List.of()));
    round.enter(phase, now, past ? plan.shards() : Set.of());
    desk.post.toShards(plan.shards(), new ToShard.Open(plan.id(), window, past));
    return round;
  }

  static Round restore(Desk desk, LivePlan plan, RoundState state) {
    Round round = new Round(desk, plan, state);
    round.flags.load();
    if (state.phase() == Phase.AWAITING_TOKENS) {
      Membership members = new Membership(plan, round.flags, desk.service.partitions());
      round.expectTokens(
          members,
          new Broadcast.Members(plan.id(), state.window(), members.set(), List.of()).setHash());
      round.sum = desk.sums.get(round.key).map(Desk.RunningSum::words).orElse(Words.EMPTY);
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
      case AWAITING_TOKENS -> fixed != null && !fixed.awaitedControllers().isEmpty();
    };
  }

  void onStatus(ToCoordinator.Status status, long now) {
    if (isFixed()) {
      return;
    }
    status.complete().forEach(seat -> flags.set(seat, SeatFlags.COMPLETE));
    status.excluded().forEach(seat -> flags.set(seat, SeatFlags.EXCLUDED));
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
          && fixed.awaitedControllers().contains(ready.controller())) {
        end(Withheld.TOKEN_MISSING);
      }
      return false;
    }
    boolean news = flags.set(ready.member(), flagsOf(ready));
    flags.save();
    fixIfSettled(now);
    return news;
  }

  Optional<Rejection> onToken(Token token, Seat firstSeat) {
    if (fixed == null || !fixed.setHash().equals(token.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    Disclosure disclosure = plan.disclosure();
    if (token.values().length() != disclosure.outputWidth()
        || token.payloadKeys().size() != disclosure.rawAttributes().size()
        || !token.payloadKeys().stream().allMatch(this::coversWindow)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!fixed.awaitedControllers().remove(token.controller())) {
      return Optional.empty();
    }
    if (disclosure.scope() == Disclosure.Scope.EVENTS) {
      desk.post.toShards(
          plan.shards(),
          new ToShard.Reveal(plan.id(), state.window(), token.payloadKeys(), token.values()));
      desk.service.counters().count(Counters.Event.WINDOWS_RELEASED);
      desk.post.hurry();
      forget();
    } else {
      flags.set(firstSeat.index(), SeatFlags.TOKEN);
      flags.save();
      add(token.values(), fixed);
    }
    return Optional.empty();
  }

  void onPartial(ToCoordinator.Partial partial) {
    if (fixed != null && state.awaitedShards().contains(partial.shard())) {
      heardFrom(partial.shard());
      add(partial.sum(), fixed);
    }
  }

  void timeOut(long now) {
    if (fixed != null) {
      countMissing("token", fixed.awaitedControllers().size());
      end(Withheld.TOKEN_MISSING);
    } else if (state.phase() == Phase.COLLECTING) {
      enter(Phase.CLOSING, now, plan.shards());
      desk.post.toShards(plan.shards(), new ToShard.Close(plan.id(), state.window().start()));
      desk.post.hurry();
    } else {
      countMissing(
          "ready",
          plan.seats().stream()
              .filter(seat -> flags.isUnanswered(seat.index()))
              .map(Seat::controller)
              .distinct()
              .count());
      fix(now);
    }
  }

  /** Ends a window whose set is not fixed, and frees what controllers have reserved for it. */
  void abandon(Withheld reason) {
    desk.announce(plan, state.window(), Bytes.EMPTY, flags);
    desk.post.toShards(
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

  private static int flagsOf(Ready ready) {
    Refusal refusal = ready.refusal();
    if (ready.deferred()) {
      return SeatFlags.DEFERRED;
    }
    if (refusal == null) {
      return SeatFlags.READY;
    }
    return SeatFlags.REFUSED
        | (refusal == Refusal.BUDGET_EXHAUSTED ? SeatFlags.OUT_OF_BUDGET : 0)
        | (refusal == Refusal.INTERVAL_SPENT ? SeatFlags.ALREADY_SPENT : 0);
  }

  private void fixIfSettled(long now) {
    if (flags.allAnswered() && (flags.allReported() || state.phase() == Phase.AWAITING_READY)) {
      fix(now);
    }
  }

  private void fix(long now) {
    Membership members = new Membership(plan, flags, desk.service.partitions());
    Optional<Withheld> shortfall = members.shortfall();
    if (shortfall.isPresent()) {
      abandon(shortfall.get());
      return;
    }
    enter(Phase.AWAITING_TOKENS, now, members.shards());
    expectTokens(members, desk.announce(plan, state.window(), members.set(), flags));
    desk.post.toShards(
        plan.shards(), new ToShard.Sum(plan.id(), state.window().start(), members.set()));
    desk.post.hurry();
  }

  private void expectTokens(Membership members, Bytes setHash) {
    Set<Bytes> awaited = new HashSet<>(members.controllers());
    awaited.removeIf(
        controller ->
            flags.has(plan.firstSeatOf(controller).orElseThrow().index(), SeatFlags.TOKEN));
    fixed = new Fixed(members, setHash, awaited);
  }

  private void add(Words words, Fixed set) {
    sum = sum.plus(words);
    if (set.awaitedControllers().isEmpty() && state.awaitedShards().isEmpty()) {
      desk.release(plan, state.window(), set.members().release(sum));
      forget();
    } else {
      desk.sums.put(key, new Desk.RunningSum(sum));
    }
  }

  /** Returns whether that was the last shard. */
  private boolean heardFrom(int shard) {
    List<Integer> rest = state.awaitedShards().stream().filter(each -> each != shard).toList();
    enter(state.phase(), state.since(), rest);
    return rest.isEmpty();
  }

  private void enter(Phase phase, long since, Collection<Integer> shards) {
    state =
        new RoundState(plan.id(), state.window(), state.past(), phase, since, List.copyOf(shards));
    desk.rounds.put(key, state);
  }

  private void countMissing(String step, long controllers) {
    desk.service.counters().add(Counters.Event.CONTROLLERS_MISSING, step, controllers);
  }

  private void end(Withheld reason) {
    desk.withhold(plan, state.window(), reason);
    desk.post.hurry();
    forget();
  }

  private void forget() {
    ended = true;
    desk.rounds.delete(key);
    desk.sums.delete(key);
    flags.delete();
  }
}
