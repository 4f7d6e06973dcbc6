package io.zeph.server.internal.coordinator;

import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes the row of a round that has ended, and leaves its window dormant if more can come. A
 * repair of late streams releases one <em>part</em> of a window. The <em>whole</em> stays dormant
 * meanwhile, under the plan that first ran it.
 */
final class Outcomes {
  private final CoordinatorContext context;
  private final GroupRuns runs;
  private final DormantWindows dormant;

  Outcomes(CoordinatorContext context, GroupRuns runs, DormantWindows dormant) {
    this.context = context;
    this.runs = runs;
    this.dormant = dormant;
  }

  void settle(Round round, Ending ending, long now) {
    if (ending instanceof Ending.Released released) {
      release(round, released.part(), now);
    } else if (ending instanceof Ending.Unfixed unfixed) {
      onUnfixed(round, unfixed.reason(), now);
    } else if (ending instanceof Ending.Unanswered unanswered) {
      onUnanswered(round, unanswered.reason(), now);
    } else if (ending instanceof Ending.Failed failed) {
      fail(round, failed.reason(), now);
    } else {
      context.rows.countReleased(round.plan(), round.window(), 1, round.state().terms().rows());
      runs.of(round.plan()).onReleased(round.window());
      discard(round);
    }
    context.outbox().requestCommit();
  }

  /** Ends a dormant window that was below its floor. */
  void giveUp(DormantWindow window, long now) {
    RoundState state = window.round;
    Round round = runs.of(window.plan).round(window.plan, state.with(state.terms().again(true)));
    if (context.protocolOf(window.plan).spendsBeforeFixing()) {
      // Marks the controllers that still owe a token, so that they are told to spend nothing.
      window
          .streams
          .all(each -> each == LateStreams.State.UNANSWERED || each == LateStreams.State.POSTPONED)
          .forEach(member -> round.flags().set(member, MemberFlags.COMPLETE));
    }
    round.discard();
    dormant.remove(window);
    conclude(window.plan, state, window.streams, now);
  }

  /** Ends the wait for late streams. */
  void close(DormantWindow window) {
    if (context.parts.of(window.plan.id(), window.window()).isEmpty()) {
      addGap(window.plan, window.round);
    }
    context.parts.delete(window.plan.id(), window.window());
    window.streams.delete();
    dormant.remove(window);
  }

  private void release(Round round, RowPart part, long now) {
    RoundState state = round.state();
    LivePlan plan = round.plan();
    Optional<Withheld> obstacle =
        state.terms().isPart() ? revise(round, part, now) : releaseFirst(round, part, now);
    obstacle.ifPresentOrElse(
        reason -> fail(round, reason, now), () -> runs.of(plan).onReleased(state.window()));
  }

  private Optional<Withheld> releaseFirst(Round round, RowPart part, long now) {
    RoundState state = round.state();
    LivePlan plan = round.plan();
    int contributors = round.fixed().set().owners();
    Optional<Withheld> obstacle =
        context.rows.release(
            plan, state.window(), List.of(part), contributors, state.terms().rows());
    if (obstacle.isPresent()) {
      return obstacle;
    }
    LateStreams streams =
        plan.query().emitChanges() ? round.lateStreams(LateStreams.State.COUNTED) : null;
    if (streams != null && canRepair(plan, state, streams)) {
      round.discard();
      context.parts.put(plan.id(), state.window(), List.of(part));
      awaitRepair(
          dormant.add(
              plan, state.with(state.terms().afterRow()), streams, DormantWindow.Stage.REPAIRABLE),
          now);
    } else {
      discard(round);
    }
    return obstacle;
  }

  private Optional<Withheld> revise(Round round, RowPart part, long now) {
    DormantWindow whole = wholeOf(round.state());
    Window window = whole.window();
    List<RowPart> parts = new ArrayList<>(context.parts.of(whole.plan.id(), window));
    parts.add(part);
    takeBack(whole, round.plan(), round.lateStreams(LateStreams.State.COUNTED));
    int contributors =
        whole.plan.ownersAmong(whole.streams.all(each -> each == LateStreams.State.COUNTED));
    Optional<Withheld> obstacle =
        context.rows.release(whole.plan, window, parts, contributors, whole.round.terms().rows());
    if (obstacle.isEmpty()) {
      discard(round);
      context.parts.put(whole.plan.id(), window, parts);
      whole.round = whole.round.with(whole.round.terms().afterRow());
      if (whole.plan.query().emitChanges()) {
        awaitRepair(whole, now);
      } else {
        close(whole);
      }
    }
    return obstacle;
  }

  private void onUnfixed(Round round, Withheld reason, long now) {
    LivePlan plan = round.plan();
    RoundState state = round.state();
    boolean tooLarge = reason == Withheld.RESULT_TOO_LARGE;
    LateStreams streams =
        round.lateStreams(tooLarge ? LateStreams.State.OUT : LateStreams.State.ARRIVED);
    // A repair that has spent nothing hands its streams back, to be asked for with later ones.
    boolean sleeps =
        !tooLarge
            && (!state.terms().isPart() || context.protocolOf(plan).spendsBeforeFixing())
            && runs.of(plan).recovers()
            && hasTimeLeft(plan, state, now)
            && plan.hasEnough(member -> !streams.get(member).isFinal());
    state = withhold(plan, state, reason, sleeps);
    if (reason == Withheld.NO_READINGS) {
      // Nothing could fill such a gap, and an idle stream would store one after another.
      discard(round);
      return;
    }
    if (!sleeps) {
      round.discard();
      conclude(plan, state, streams, now);
      return;
    }
    round.suspend();
    DormantWindow window = dormant.add(plan, state, streams, DormantWindow.Stage.UNFIXED);
    window.enter(DormantWindow.Stage.UNFIXED, now);
    // Streams may have come since the shards last looked.
    if (plan.hasEnough(member -> streams.get(member) == LateStreams.State.ARRIVED)) {
      window.gather(now);
    }
    dormant.save(window);
  }

  private void onUnanswered(Round round, Withheld reason, long now) {
    LivePlan plan = round.plan();
    RoundState state = round.state();
    long until = answersUntil(plan, state.terms());
    boolean outlasts =
        state.hasStandingRow() && until > Math.max(now, state.terms().retryUntil(plan));
    if (!hasTimeLeft(plan, state, now) && !outlasts) {
      fail(round, reason, now);
      return;
    }
    if (!state.wasDormant()) {
      round.protocol().remind();
    }
    round.suspend();
    DormantWindow window =
        dormant.add(
            plan,
            withhold(plan, state, reason, true).asDormant(),
            round.lateStreams(LateStreams.State.OUT),
            DormantWindow.Stage.FIXED);
    window.enter(DormantWindow.Stage.FIXED, now);
    window.flushAt = until;
    dormant.save(window);
  }

  /**
   * A single stream's fixed set waits for as long as the server allows any window. A controller
   * that comes back answers the set that it finds, and a bill would then be spent with nobody to
   * take it.
   */
  private long answersUntil(LivePlan plan, RoundTerms terms) {
    boolean single = plan.disclosure().scope() != Disclosure.Scope.POPULATION;
    long longest = context.service().timing().maxLatePeriod().toMillis();
    return Math.max(
        terms.retryUntil(plan),
        single && runs.of(plan).recovers() ? terms.lateFrom() + longest : 0);
  }

  /** A fixed set is never run again, so only the other streams can still give a row. */
  private void fail(Round round, Withheld reason, long now) {
    LivePlan plan = round.plan();
    RoundState state = round.state();
    LateStreams streams = round.lateStreams(LateStreams.State.OUT);
    boolean repairable =
        !state.terms().isPart() && hasTimeLeft(plan, state, now) && canRepair(plan, state, streams);
    state = withhold(plan, state, reason, repairable);
    round.discard();
    if (repairable) {
      awaitRepair(dormant.add(plan, state, streams, DormantWindow.Stage.REPAIRABLE), now);
    } else {
      conclude(plan, state, streams, now);
    }
  }

  /** A round has ended for good, and released nothing. */
  private void conclude(LivePlan plan, RoundState state, LateStreams streams, long now) {
    if (state.terms().isPart()) {
      DormantWindow whole = wholeOf(state);
      if (context.protocolOf(plan).spendsBeforeFixing()) {
        streams
            .all(each -> each == LateStreams.State.ARRIVED)
            .forEach(member -> streams.set(member, LateStreams.State.OUT));
      }
      // With no stream dropped, another repair after the late period would only fail again.
      boolean unchanged = !streams.any(each -> each != LateStreams.State.ARRIVED);
      takeBack(whole, plan, streams);
      if (whole.hasExpired() && unchanged) {
        close(whole);
      } else {
        awaitRepair(whole, now);
      }
    } else {
      addGap(plan, state);
    }
    streams.delete();
  }

  private void awaitRepair(DormantWindow window, long now) {
    if (!runs.of(window.plan).recovers() || !window.streams.any(each -> !each.isFinal())) {
      close(window);
      return;
    }
    window.enter(DormantWindow.Stage.REPAIRABLE, now);
    if (window.streams.any(each -> each == LateStreams.State.ARRIVED)) {
      window.gather(now);
    }
    dormant.save(window);
  }

  /** Copies what a repair has learnt of its streams to the window that it belongs to. */
  private static void takeBack(DormantWindow whole, LivePlan repair, LateStreams found) {
    Map<String, LateStreams.State> byStream = new HashMap<>();
    repair.members().forEach(member -> byStream.put(member.stream(), found.get(member.index())));
    for (PlanMember member : whole.plan.members()) {
      LateStreams.State state = byStream.get(member.stream());
      // A stream that is no longer IN_REPAIR has had later news.
      if (state != null
          && (state.isFinal()
              || whole.streams.get(member.index()) == LateStreams.State.IN_REPAIR)) {
        if (state.isAwaited() && whole.hasExpired()) {
          state = LateStreams.State.OUT;
        }
        // An absent controller will answer under the repair's plan, which is retired by then.
        whole.streams.set(
            member.index(),
            state == LateStreams.State.UNANSWERED ? LateStreams.State.POSTPONED : state);
      }
    }
  }

  /** Writes the withheld row, unless the window has one that still stands. */
  private RoundState withhold(
      LivePlan plan, RoundState state, Withheld reason, boolean canRecover) {
    if (state.hasStandingRow()) {
      return state;
    }
    RoundTerms terms = state.terms();
    Long retryUntil = canRecover ? terms.retryUntil(plan) : null;
    context.rows.withhold(plan, state.window(), reason, retryUntil, terms.rows());
    return state.with(terms.afterRow());
  }

  /**
   * Once a row has promised a late period, only the shards' barrier ends it. Otherwise a shard that
   * lags could cost a stream that came in time its place.
   */
  private static boolean hasTimeLeft(LivePlan plan, RoundState state, long now) {
    return plan.plan().lateMillis() > 0
        && !state.terms().last()
        && (state.hasStandingRow() || now < state.terms().retryUntil(plan));
  }

  private boolean canRepair(LivePlan plan, RoundState state, LateStreams streams) {
    return plan.plan().protocol().allowsRepairs()
        && plan.plan().lateMillis() > 0
        && !state.terms().last()
        && runs.of(plan).recovers()
        && streams.any(each -> !each.isFinal());
  }

  private DormantWindow wholeOf(RoundState part) {
    return dormant.find(part.terms().origin(), part.window().start()).orElseThrow();
  }

  private void addGap(LivePlan plan, RoundState state) {
    if (runs.of(plan).recovers()) {
      context.gaps.add(plan, state.window(), state.terms().rows());
    }
  }

  private static void discard(Round round) {
    round.discard();
    round.discardLateStreams();
  }
}
