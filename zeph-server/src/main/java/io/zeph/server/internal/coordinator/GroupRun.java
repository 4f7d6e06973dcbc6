package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * One group of one running query. It starts the group's windows in order, each under the plan that
 * is then in force.
 */
final class GroupRun {
  /** Past windows are worked on together, up to about this many members in all. */
  private static final int MEMBERS_IN_FLIGHT = 20_000;

  private static final int MIN_PAST_WINDOWS = 4;
  private static final int MAX_PAST_WINDOWS = 64;

  /** Bounds the windows that wait for tokens or have a long grace period. */
  private static final int MAX_ROUNDS = 4096;

  private static final int WINDOWS_PER_STEP = 256;

  enum Stage {
    RUNNING,
    /** The last window has its row, and the policy manager has been told. */
    FINISHED,
    /** The query has ended, and only windows with a fixed set go on. */
    STOPPED
  }

  /**
   * @param generations oldest first
   * @param pausedFrom no window opens from this time on
   */
  record RunState(
      String route, List<Bytes> generations, long nextStart, long pausedFrom, Stage stage) {}

  private final CoordinatorContext context;
  private final String route;
  private final List<LivePlan> generations = new ArrayList<>();
  private final NavigableMap<Long, Round> rounds = new TreeMap<>();
  private final NavigableSet<Long> unfixed = new TreeSet<>();
  private final Set<Long> barriersInFlight = new HashSet<>();
  private final Deadlines deadlines;
  private long nextStart;
  private long pausedFrom;
  private Stage stage;

  GroupRun(CoordinatorContext context, RunState state, long now) {
    this.context = context;
    route = state.route();
    state.generations().forEach(id -> generations.add(context.plans.find(id).orElseThrow()));
    nextStart = state.nextStart();
    pausedFrom = state.pausedFrom();
    stage = state.stage();
    deadlines = new Deadlines(context.service().timing(), now);
  }

  String route() {
    return route;
  }

  void track(Round round, long now) {
    long start = round.state().window().start();
    rounds.put(start, round);
    if (!round.isFixed()) {
      unfixed.add(start);
      deadlines.onOpen(round.state().past(), now);
    }
  }

  void add(LivePlan plan) {
    if (generations.isEmpty() || nextStart >= pausedFrom) {
      nextStart =
          Math.max(
              nextStart, plan.disclosure().windows().firstFrom(plan.plan().fromMillis()).start());
    }
    generations.add(plan);
    pausedFrom = Machine.NEVER;
    stage = Stage.RUNNING;
    save();
  }

  /** After messages were lost, sends again everything that an open window may be waiting for. */
  void resume() {
    generations.forEach(plan -> context.outbox().toShards(plan.generation(), plan.members()));
    rounds.values().forEach(Round::resume);
    barriersInFlight.clear();
    if (stage == Stage.FINISHED) {
      context.outbox().toManager(new Command.Finished(route));
    }
  }

  void pause(long fromMillis) {
    pausedFrom = fromMillis;
    save();
  }

  void stop(long now) {
    stage = Stage.STOPPED;
    save();
    for (long start : List.copyOf(unfixed)) {
      apply(
          Objects.requireNonNull(rounds.get(start)),
          now,
          round -> round.abandon(Withheld.QUERY_TERMINATED));
    }
  }

  Optional<Round> round(Bytes plan, long windowStart) {
    return Optional.ofNullable(rounds.get(windowStart))
        .filter(round -> round.plan().id().equals(plan));
  }

  /**
   * Lets a round take a step. Returns whether its deadline, or the run's next step, may move up.
   */
  boolean apply(Round round, long now, Consumer<Round> step) {
    Round.Phase before = round.state().phase();
    step.accept(round);
    long start = round.state().window().start();
    if ((round.isFixed() || round.hasEnded()) && unfixed.remove(start)) {
      deadlines.onFix(round, now, unfixed.isEmpty() ? nextStart : unfixed.first());
    }
    if (round.hasEnded()) {
      rounds.remove(start);
      barriersInFlight.remove(start);
    }
    return round.hasEnded() || round.state().phase() != before;
  }

  Deadlines deadlines() {
    return deadlines;
  }

  /**
   * The coordinator has read a note that it sent to itself at a deadline, and so also every reply
   * that came before. Only now may it treat a reply as missing.
   */
  void onBarrier(Round round, long sentAt, long now) {
    barriersInFlight.remove(round.state().window().start());
    if (deadlineOf(round) <= sentAt) {
      apply(round, now, due -> due.timeOut(now));
    }
  }

  /** Does what is due, and returns when to come again. */
  long step(long now) {
    long next = openWindows(now);
    for (Round round : List.copyOf(rounds.values())) {
      next = Math.min(next, watch(round, now));
    }
    retireGenerations();
    if (stage == Stage.RUNNING && rounds.isEmpty() && isPastItsEnd(now)) {
      stage = Stage.FINISHED;
      save();
      context.outbox().toManager(new Command.Finished(route));
    }
    return stage == Stage.RUNNING && nextStart >= pausedFrom && until() > now
        ? Math.min(next, until())
        : next;
  }

  /** Whether the run has removed itself from the store. */
  boolean isGone() {
    return generations.isEmpty();
  }

  private long watch(Round round, long now) {
    Round.RoundState state = round.state();
    long start = state.window().start();
    long deadline = barriersInFlight.contains(start) ? Machine.NEVER : deadlineOf(round);
    if (deadline > now) {
      return deadline;
    }
    if (state.phase() == Round.Phase.COLLECTING && !state.past()) {
      // No barrier is needed: a shard reads Close only after all earlier records.
      apply(round, now, due -> due.timeOut(now));
    } else {
      barriersInFlight.add(start);
      context.outbox().toCoordinator(route, new ToCoordinator.Deadline(state.plan(), start, now));
      context.outbox().requestCommit();
    }
    return Machine.NEVER;
  }

  private long deadlineOf(Round round) {
    return deadlines.of(round, unfixed.lower(round.state().window().start()) != null);
  }

  private long openWindows(long now) {
    for (int opened = 0; opened < WINDOWS_PER_STEP; opened++) {
      if (stage != Stage.RUNNING
          || nextStart >= Math.min(pausedFrom, until())
          || rounds.size() >= MAX_ROUNDS) {
        return Machine.NEVER;
      }
      LivePlan plan = generations.get(inForce());
      Window window = plan.disclosure().windows().at(nextStart);
      long opensAt = plan.members().isEmpty() ? window.end() : window.start();
      if (opensAt > now) {
        if (unfixed.stream().noneMatch(this::isPast)) {
          deadlines.onCaughtUp();
        }
        return opensAt;
      }
      boolean past = window.end() + plan.query().graceMillis() <= now;
      if (past && unfixed.size() >= pastWindowsInFlight(plan)) {
        return Machine.NEVER;
      }
      if (plan.members().isEmpty()) {
        context.rows.withhold(plan, window, plan.generation().emptyReason());
      } else {
        track(Round.open(context, plan, window, past, now), now);
      }
      if (past) {
        context.outbox().requestCommit();
      }
      nextStart = window.end();
      save();
    }
    return now;
  }

  private boolean isPast(long start) {
    return Objects.requireNonNull(rounds.get(start)).state().past();
  }

  private static int pastWindowsInFlight(LivePlan plan) {
    int fitting = MEMBERS_IN_FLIGHT / Math.max(1, plan.members().size());
    return Math.max(MIN_PAST_WINDOWS, Math.min(MAX_PAST_WINDOWS, fitting));
  }

  private boolean isPastItsEnd(long now) {
    return nextStart >= until() || (nextStart >= pausedFrom && now >= until());
  }

  private long until() {
    return generations.get(generations.size() - 1).plan().untilMillis();
  }

  /** The index of the latest generation that covers the next window. */
  private int inForce() {
    int index = generations.size() - 1;
    while (index > 0 && generations.get(index).plan().fromMillis() > nextStart) {
      index--;
    }
    return index;
  }

  private void retireGenerations() {
    int superseded = stage == Stage.STOPPED ? generations.size() : inForce();
    List<LivePlan> idle = new ArrayList<>(generations.subList(0, superseded));
    rounds.values().forEach(round -> idle.remove(round.plan()));
    if (idle.isEmpty()) {
      return;
    }
    idle.forEach(context::retire);
    generations.removeAll(idle);
    if (isGone()) {
      context.runs.delete(Key.of(route));
    } else {
      save();
    }
  }

  private void save() {
    List<Bytes> ids = generations.stream().map(LivePlan::id).toList();
    context.runs.put(Key.of(route), new RunState(route, ids, nextStart, pausedFrom, stage));
  }
}
