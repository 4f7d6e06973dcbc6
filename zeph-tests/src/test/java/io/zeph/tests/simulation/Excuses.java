package io.zeph.tests.simulation;

import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The evidence that a stream could not take part in a window. */
final class Excuses {
  /** What the server needs to ask, and a party to answer. */
  static final long EXCHANGE_MILLIS = 3000;

  /** An annotation can be this long on its way. */
  private static final long ANNOUNCE_MILLIS = 45_000;

  /** What a party says once it has dropped a reservation or an answer. */
  private static final Set<Refusal> AFTER_EXPIRY =
      EnumSet.of(Refusal.NOT_RESERVED, Refusal.ALREADY_ANSWERED, Refusal.INTERVAL_SPENT);

  /** What a controller says if the server has not heard of a change. */
  private static final Set<Refusal> BY_POLICY =
      EnumSet.of(
          Refusal.ATTRIBUTE_PRIVATE,
          Refusal.NEEDS_POPULATION,
          Refusal.NEEDS_NOISE,
          Refusal.WINDOW_TOO_FINE,
          Refusal.WRONG_PROTOCOL,
          Refusal.BACKFILL_NOT_ALLOWED,
          Refusal.DISTORTION_REQUIRED,
          Refusal.FLOOR_TOO_LOW,
          Refusal.COLLUDERS_TOO_FEW,
          Refusal.METADATA_MISMATCH,
          Refusal.INVALID_ROSTER,
          Refusal.REPORTED_BY_DEVICE);

  private final Stage stage;
  private final TokenAudit tokens;
  private final List<TaskParty> tasks;
  private final List<LedgerParty<?>> stations;

  Excuses(Stage stage, TokenAudit tokens, List<TaskParty> tasks, List<LedgerParty<?>> stations) {
    this.stage = stage;
    this.tokens = tokens;
    this.tasks = tasks;
    this.stations = stations;
  }

  /** The streams that are on the window's roster, whichever plan it began under. */
  List<RosterEntry> rosterOf(WindowRecord window) {
    List<List<RosterEntry>> rosters =
        window.firstPlans().stream().map(stage.wire().rosters::get).map(Roster::entries).toList();
    return rosters.isEmpty()
        ? List.of()
        : rosters.get(0).stream()
            .filter(
                entry ->
                    rosters.stream()
                        .allMatch(
                            roster ->
                                roster.stream()
                                    .anyMatch(
                                        each ->
                                            each.stream().equals(entry.stream())
                                                && each.counted() == entry.counted())))
            .toList();
  }

  static boolean meetFloor(List<RosterEntry> streams, WindowRecord window) {
    long owners =
        streams.stream()
            .filter(RosterEntry::counted)
            .map(RosterEntry::certificate)
            .distinct()
            .count();
    return !streams.isEmpty()
        && window.plans.values().stream().allMatch(plan -> owners >= plan.floor());
  }

  long completeAt(String stream, WindowRecord window) {
    return stage
        .arrivals()
        .completeAt(stage.oracle().stream(stream), window.window, planOf(window).protocol());
  }

  /** Why a stream cannot take part however long the window waits, or is still cut off at a time. */
  Optional<String> lasting(String name, WindowRecord window, long time) {
    Oracle oracle = stage.oracle();
    Oracle.Source stream = oracle.stream(name);
    Plan plan = planOf(window);
    long planned =
        window.firstPlans().stream().mapToLong(stage.wire().honestPlans::get).min().orElse(0);
    long heardBy = Math.min(planned, window.window.start());
    long since = wasServerAway(heardBy - ANNOUNCE_MILLIS, heardBy) ? 0 : heardBy - ANNOUNCE_MILLIS;
    if (oracle.wasErased(stream) || oracle.hasChangedSince(stream, since)) {
      return Optional.of("the owner's change");
    }
    if (oracle.rulesOver(stream, window.window.start()).contains(Rule.PRIVATE)) {
      return Optional.of("a policy");
    }
    Set<Refusal> refusals = refusalsOf(name, window);
    if (!Collections.disjoint(refusals, BY_POLICY) && oracle.hasChangedSince(stream, 0)) {
      return Optional.of("the owner's change");
    }
    if (stage.scheduler().has(Fault.SHORT_RETENTION)
        && !Collections.disjoint(refusals, AFTER_EXPIRY)) {
      return Optional.of("a party's own limit");
    }
    if (refusals.contains(Refusal.INVALID_WINDOW)
        && stations.stream()
            .anyMatch(
                party ->
                    party.actsFor(stream) && party.clockSpread() > TimeBounds.CLOCK_SKEW_MILLIS)) {
      return Optional.of("a wrong clock");
    }
    // A coordinator whose clock is ahead closes a window before the stream can be on its roster.
    if (clockDoubt() > 0 && !window.rows.isEmpty() && window.rows.get(0).at() < planned) {
      return Optional.of("a wrong clock");
    }
    if (oracle.isExcused(stream)) {
      return Optional.of("a broken device or certificate");
    }
    if (tokens.spentOf(stream, plan, window.window).stream()
        .anyMatch(
            each ->
                !each.plan().query().equals(plan.query())
                    && (each.exact() || !plan.disclosure().noisy()))) {
      return Optional.of("another query's token");
    }
    if (!hasSpent(name, window) && tokens.isOutOfBudget(stream.owner(), plan, window.window)) {
      return Optional.of("the budget");
    }
    return stage.mishaps().find(stream, window.window, window.plans.keySet(), time);
  }

  /** Whether the stream's token for this very window was committed. */
  boolean hasSpent(String name, WindowRecord window) {
    return tokens.spentOf(stage.oracle().stream(name), planOf(window), window.window).stream()
        .anyMatch(each -> each.plan().query().equals(window.query.name()));
  }

  /** Whether the server, or a party that the stream needs, was away at any moment in between. */
  boolean wasAnybodyAway(String name, long from, long until) {
    Oracle.Source stream = stage.oracle().stream(name);
    return wasServerAway(from, until)
        || stations.stream()
            .anyMatch(party -> party.actsFor(stream) && party.wasAwayBetween(from, until));
  }

  boolean wasServerAway(long from, long until) {
    return tasks.stream().anyMatch(task -> task.wasAwayBetween(from, until));
  }

  boolean hasLostInput() {
    return tasks.stream().anyMatch(TaskParty::hasLostInput);
  }

  /** By how much the server's clocks can have cut a wait short. */
  long clockDoubt() {
    return tasks.stream().mapToLong(Party::clockSpread).max().orElseThrow();
  }

  private Set<Refusal> refusalsOf(String stream, WindowRecord window) {
    return stage
        .arrivals()
        .repliesTo(window)
        .filter(each -> each.refusal() != null)
        .filter(each -> stage.wire().concerns(each.slot().plan(), each.member(), stream))
        .map(Reply::refusal)
        .collect(Collectors.toSet());
  }

  private static Plan planOf(WindowRecord window) {
    return window.plans.values().iterator().next();
  }
}
