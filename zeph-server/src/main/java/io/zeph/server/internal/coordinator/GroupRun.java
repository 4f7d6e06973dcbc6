package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.plan.Window;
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
import org.jspecify.annotations.Nullable;

/**
 * One group of one running query. It starts the group's windows in order, each under the plan that
 * is then in force. A repair is a run of its own.
 */
final class GroupRun {
  /** Past windows are worked on together, up to about this many members in all. */
  private static final int MEMBERS_IN_FLIGHT = 20_000;

  private static final int MIN_PAST_WINDOWS = 4;
  private static final int MAX_PAST_WINDOWS = 64;

  /** Bounds the windows that wait for tokens or have a long grace period. */
  private static final int MAX_ROUNDS = 4096;

  private static final int WINDOWS_PER_STEP = 256;

  /** About how long the past windows that are worked on together take. */
  private static final long RERUN_BATCH_MILLIS = 500;

  /** What becomes of the run's windows. */
  interface Listener {
    void onEnd(Round round, Ending ending, long now);

    /** The terms on which a repair runs a window, or empty if it must pass over it. */
    Optional<RoundTerms> onRepairOf(Repair repair, LivePlan plan, Window window, long now);

    void onRepaired(Repair repair);
  }

  private final CoordinatorContext context;
  private final Listener listener;
  private final String id;
  private final String query;
  private final String route;
  private final @Nullable Repair repair;
  private final Generations generations;
  private final NavigableMap<Long, Round> rounds = new TreeMap<>();
  private final NavigableSet<Long> unfixed = new TreeSet<>();
  private final Set<Long> barriersInFlight = new HashSet<>();
  private final Deadlines deadlines;
  private long nextStart;
  private long pausedFrom;
  private RunState.Stage stage;
  private long lastReleased;
  private boolean caughtUp;
  private boolean bordersChecked;
  private int unfixedReruns;
  private long nextRerunAt;
  private long dueAt = Machine.NEVER;

  /** Takes any of the run's plans. */
  GroupRun(CoordinatorContext context, Listener listener, LivePlan plan, RunState state, long now) {
    this.context = context;
    this.listener = listener;
    id = idOf(plan);
    query = plan.plan().query();
    route = state.route();
    repair = state.repair();
    generations = new Generations(context, state.generations());
    nextStart = state.nextStart();
    pausedFrom = state.pausedFrom();
    stage = state.stage();
    lastReleased = state.lastReleased();
    caughtUp = state.caughtUp();
    deadlines = new Deadlines(context.service().timing(), now);
    context.gauges.add(
        query, 0, state.generations().stream().mapToInt(Generations.Use::dormant).sum());
    if (lastReleased > 0) {
      context.gauges.lastReleased(query, lastReleased);
    }
  }

  /** It begins with the route. */
  static String idOf(LivePlan plan) {
    return plan.plan().isRepair() ? plan.route() + "/" + plan.id().hex() : plan.route();
  }

  String id() {
    return id;
  }

  String query() {
    return query;
  }

  /** Whether the policy manager knows the run, and will send it plans and its end. */
  boolean isManaged() {
    return repair == null && (stage == RunState.Stage.RUNNING || stage == RunState.Stage.FINISHED);
  }

  /** Whether windows that are left short may still run again. */
  boolean recovers() {
    return stage != RunState.Stage.STOPPED;
  }

  /** A round that the run does not {@link #track} yet. */
  Round round(LivePlan plan, RoundState state) {
    return new Round(context, plan, state, deadlines);
  }

  void track(Round round, long now) {
    long start = round.window().start();
    rounds.put(start, round);
    context.gauges.add(query, 1, 0);
    if (!round.isFixed()) {
      unfixed.add(start);
      unfixedReruns += round.attempt() > 0 ? 1 : 0;
      deadlines.onOpen(isPast(start), now);
    }
  }

  /**
   * When a dormant window may run again. Only a few do at a time, so that controllers' answers for
   * live windows are not held up behind them. The others are given later turns, evenly spread.
   */
  long turnToRerun(LivePlan plan, long now) {
    int most = pastWindowsInFlight(plan);
    if (unfixedReruns < most) {
      return now;
    }
    nextRerunAt = Math.max(nextRerunAt, now) + RERUN_BATCH_MILLIS / most;
    return nextRerunAt;
  }

  void countDormant(LivePlan plan, int change, boolean asking) {
    generations.countDormant(plan, change, asking);
    context.gauges.add(query, 0, change);
    save();
  }

  /** The start of the next window that the group will open, or never. */
  long unopenedFrom() {
    boolean opens =
        repair == null
            && stage == RunState.Stage.RUNNING
            && nextStart < Math.min(pausedFrom, generations.until());
    return opens ? nextStart : Machine.NEVER;
  }

  /** The start of the group's first window that has had no row yet, or never. */
  long unwrittenFrom() {
    return rounds.values().stream()
        .filter(round -> repair == null && !round.state().hasStandingRow())
        .findFirst()
        .map(round -> round.window().start())
        .orElseGet(this::unopenedFrom);
  }

  Generations generations() {
    return generations;
  }

  void onReleased(Window window) {
    lastReleased = Math.max(lastReleased, window.end());
    context.gauges.lastReleased(query, lastReleased);
    save();
  }

  void add(LivePlan plan) {
    if (generations.isEmpty() || nextStart >= pausedFrom) {
      nextStart = Math.max(nextStart, plan.plan().fromMillis());
    }
    generations.add(plan);
    pausedFrom = Machine.NEVER;
    stage = RunState.Stage.RUNNING;
    save();
  }

  /** After messages were lost, sends again everything that an open window may be waiting for. */
  void resume() {
    generations.all().forEach(plan -> context.outbox().toShards(plan.generation(), plan.members()));
    rounds.values().forEach(Round::resume);
    barriersInFlight.clear();
    if (caughtUp && isManaged()) {
      context.outbox().toManager(new Command.CaughtUp(route));
    }
    if (stage == RunState.Stage.FINISHED) {
      context.outbox().toManager(new Command.Finished(route));
    }
  }

  void pause(long fromMillis) {
    pausedFrom = fromMillis;
    save();
  }

  void finish() {
    if (isManaged()) {
      stage = RunState.Stage.RECOVERING;
      save();
    }
  }

  void stop(long now) {
    stage = RunState.Stage.STOPPED;
    save();
    for (long start : List.copyOf(unfixed)) {
      apply(
          Objects.requireNonNull(rounds.get(start)),
          now,
          round -> round.abandon(Withheld.QUERY_TERMINATED));
    }
  }

  Optional<Round> find(Bytes plan, long windowStart) {
    return Optional.ofNullable(rounds.get(windowStart))
        .filter(round -> round.plan().id().equals(plan));
  }

  /**
   * Lets a round take a step. Returns whether its deadline, or the run's next step, may move up.
   */
  boolean apply(Round round, long now, Consumer<Round> step) {
    Round.Phase before = round.state().phase();
    boolean couldTimeOut = round.canTimeOut();
    int absent = round.flags().absent();
    step.accept(round);
    long start = round.window().start();
    Ending ending = round.ending();
    if ((round.isFixed() || ending != null) && unfixed.remove(start)) {
      unfixedReruns -= round.attempt() > 0 ? 1 : 0;
      deadlines.onFix(round, now, unfixed.isEmpty() ? nextStart : unfixed.first());
    }
    if (ending != null) {
      rounds.remove(start);
      barriersInFlight.remove(start);
      deadlines.onEnd(start);
      context.gauges.add(query, -1, 0);
      listener.onEnd(round, ending, now);
    }
    return ending != null
        || round.state().phase() != before
        || round.canTimeOut() != couldTimeOut
        || Deadlines.endsLongWait(round, absent);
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
    if (deadlineOf(round) <= sentAt && deadlines.isReliable(round, sentAt, now)) {
      deadlines.onTimeOut(round);
      apply(round, now, due -> due.timeOut(now));
    }
  }

  /** Does what is due, and returns when to come again. */
  long step(long now) {
    deadlines.onStep(dueAt, now);
    if (!bordersChecked) {
      bordersChecked = true;
      followZoneData(now);
    }
    long next = openWindows(now);
    for (Round round : List.copyOf(rounds.values())) {
      next = Math.min(next, watch(round, now));
    }
    if (stage == RunState.Stage.RUNNING
        && isPastItsEnd(now)
        && rounds.values().stream().allMatch(round -> round.state().isResumed())) {
      onLastRow();
    }
    if (!caughtUp && stage == RunState.Stage.RUNNING && hasReachedPresent(now)) {
      caughtUp = true;
      save();
      context.outbox().toManager(new Command.CaughtUp(route));
    }
    retireGenerations();
    dueAt =
        stage == RunState.Stage.RUNNING && nextStart >= pausedFrom && generations.until() > now
            ? Math.min(next, generations.until())
            : next;
    return dueAt;
  }

  /** Whether the run has removed itself from the store. */
  boolean isGone() {
    return generations.isEmpty();
  }

  private void onLastRow() {
    stage = repair == null ? RunState.Stage.FINISHED : RunState.Stage.RECOVERING;
    save();
    if (repair == null) {
      context.outbox().toManager(new Command.Finished(route));
    } else {
      listener.onRepaired(repair);
    }
  }

  private boolean hasReachedPresent(long now) {
    LivePlan plan = generations.inForce(nextStart);
    return (nextStart >= pausedFrom || !isOver(plan, windowFrom(plan, nextStart), now))
        && unfixed.stream().noneMatch(this::isPast);
  }

  private long watch(Round round, long now) {
    RoundState state = round.state();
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

  /**
   * The window after a border, which newer time-zone data may have moved. Released time is never
   * asked for again, and none is left out after it, where a bridge can prevent that.
   */
  private Window windowFrom(LivePlan plan, long border) {
    Window window = plan.disclosure().windows().nearest(border);
    Window bridge = new Window(border, window.end());
    boolean continues = border == lastReleased || (repair != null && !repair.isRetry());
    return continues && plan.plan().bridges(bridge) ? bridge : window;
  }

  /**
   * Time-zone data change only with a restart. The window that is still collecting then gets its
   * new borders, unless it is short, or parties may have been asked about it.
   */
  private void followZoneData(long now) {
    Round old = rounds.isEmpty() ? null : rounds.lastEntry().getValue();
    if (old == null
        || old.state().phase() != Round.Phase.COLLECTING
        || old.window().end() != nextStart) {
      return;
    }
    long start = old.window().start();
    Window window = windowFrom(old.plan(), start);
    if (window.equals(old.window())
        || !old.plan().disclosure().windows().lastADay()
        || now
            >= Math.min(window.end(), nextStart)
                - context.service().timing().clockSkew().toMillis()) {
      return;
    }
    old.abandon(Withheld.TIME_ZONE_DIFFERS);
    old.discard();
    old.discardLateStreams();
    rounds.remove(start);
    unfixed.remove(start);
    deadlines.onEnd(start);
    context.gauges.add(query, -1, 0);
    Round round =
        round(
            old.plan(), RoundState.of(old.plan(), window, false, RoundTerms.first(window, now, 0)));
    round.openInstead(now);
    track(round, now);
    nextStart = window.end();
    save();
  }

  private long openWindows(long now) {
    for (int opened = 0; opened < WINDOWS_PER_STEP; opened++) {
      if (stage != RunState.Stage.RUNNING
          || nextStart >= Math.min(pausedFrom, generations.until())
          || rounds.size() - unfixedReruns >= MAX_ROUNDS) {
        return Machine.NEVER;
      }
      LivePlan plan = generations.inForce(nextStart);
      Window window = windowFrom(plan, nextStart);
      if (window.middle() >= Math.min(pausedFrom, generations.until())) {
        // The limit is this window's start by other time-zone data.
        nextStart = Math.min(pausedFrom, generations.until());
        save();
        return Machine.NEVER;
      }
      long opensAt = plan.members().isEmpty() ? window.end() : window.start();
      if (opensAt > now) {
        if (unfixed.stream().noneMatch(this::isPast)) {
          deadlines.onCaughtUp();
        }
        return opensAt;
      }
      boolean past = repair != null || isOver(plan, window, now);
      if (past && unfixed.size() - unfixedReruns >= pastWindowsInFlight(plan)) {
        return Machine.NEVER;
      }
      (repair == null
              ? Optional.of(RoundTerms.first(window, now, 0))
              : listener.onRepairOf(repair, plan, window, now))
          .ifPresent(terms -> open(plan, RoundState.of(plan, window, past, terms), now));
      if (past) {
        context.outbox().requestCommit();
      }
      nextStart = window.end();
      save();
    }
    return now;
  }

  private void open(LivePlan plan, RoundState state, long now) {
    if (plan.members().isEmpty()) {
      int rows = state.terms().rows();
      context.rows.withhold(plan, state.window(), plan.generation().emptyReason(), null, rows);
      context.gaps.add(plan, state.window(), rows + 1);
      return;
    }
    Round round = round(plan, state);
    if (repair == null) {
      round.open(now);
    } else {
      round.sweep(now);
    }
    track(round, now);
  }

  private static boolean isOver(LivePlan plan, Window window, long now) {
    return window.end() + plan.query().graceMillis() <= now;
  }

  /** Whether a window is in its first run, and began it after its grace period. */
  private boolean isPast(long start) {
    Round round = Objects.requireNonNull(rounds.get(start));
    return round.state().past() && round.attempt() == 0;
  }

  private static int pastWindowsInFlight(LivePlan plan) {
    int fitting = MEMBERS_IN_FLIGHT / Math.max(1, plan.members().size());
    return Math.max(MIN_PAST_WINDOWS, Math.min(MAX_PAST_WINDOWS, fitting));
  }

  private boolean isPastItsEnd(long now) {
    return nextStart >= generations.until()
        || (nextStart >= pausedFrom && now >= generations.until());
  }

  private void retireGenerations() {
    boolean ended = stage == RunState.Stage.STOPPED || stage == RunState.Stage.RECOVERING;
    if (!generations.retireBefore(ended ? null : generations.inForce(nextStart), rounds.values())) {
      return;
    }
    if (isGone()) {
      context.runs.delete(Key.of(id));
    } else {
      save();
    }
  }

  private void save() {
    context.runs.put(
        Key.of(id),
        new RunState(
            route,
            generations.stored(),
            nextStart,
            pausedFrom,
            stage,
            lastReleased,
            caughtUp,
            repair));
  }
}
