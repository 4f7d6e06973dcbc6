package io.zeph.tests.simulation;

import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks for a reading that came in time and is in no released row, with nothing to excuse it. */
final class LossAudit {
  /**
   * The end of a late period, or a RETRY.
   *
   * @param arrival the time by which a stream must be complete
   * @param answers the time around which all parties must be there
   */
  private record Chance(long arrival, long answers, boolean isRetry) {}

  private final Stage stage;
  private final Queries queries;
  private final Excuses excuses;
  private final Map<String, Long> verdicts = new HashMap<>();

  LossAudit(Stage stage, Queries queries, Excuses excuses) {
    this.stage = stage;
    this.queries = queries;
    this.excuses = excuses;
  }

  /** Describes readings that are still owed. */
  Optional<String> findLost(List<WindowRecord> windows) {
    verdicts.clear();
    return windows.stream()
        .filter(each -> each.window.start() < stage.scheduler().horizon)
        .flatMap(window -> judge(window).stream())
        .findFirst();
  }

  /** Adds how many readings the last search judged, and how many it excused by what. */
  void count() {
    verdicts.forEach(stage.scheduler()::countByProtocol);
  }

  private Optional<String> judge(WindowRecord window) {
    long lateMillis = stage.scheduler().lateMillis;
    long end =
        Math.max(window.closesAt(), Math.max(window.window.end(), window.query.at()) + lateMillis);
    List<Chance> chances =
        new ArrayList<>(
            List.of(new Chance(end - Excuses.EXCHANGE_MILLIS - excuses.clockDoubt(), end, false)));
    for (Queries.Retry retry : queries.retriesOf(window.query, window.window)) {
      if (!window.isReleased()
          && hasRepairs(window)
          && !window.rows.isEmpty()
          && window.rows.get(0).at() < retry.at()) {
        chances.add(new Chance(retry.at(), retry.at(), true));
      }
    }
    if (window.parts.stream()
        .limit(1)
        .anyMatch(
            part ->
                part.plan().generation() < 0
                    && queries.retriesOf(window.query, window.window).stream()
                        .anyMatch(retry -> retry.at() < part.at()))) {
      verdicts.merge("windows released by RETRY", 1L, Long::sum);
    }
    return chances.stream().flatMap(chance -> judge(window, chance).stream()).findFirst();
  }

  private Optional<String> judge(WindowRecord window, Chance chance) {
    Set<String> released = window.releasedStreams();
    List<RosterEntry> missing = new ArrayList<>();
    List<RosterEntry> owed = new ArrayList<>();
    for (RosterEntry entry : excuses.rosterOf(window)) {
      String stream = entry.stream();
      long completeAt = excuses.completeAt(stream, window);
      if (completeAt > chance.arrival()) {
        continue;
      }
      Optional<String> excuse = excuseOf(stream, window, chance);
      if (excuse.isEmpty()) {
        owed.add(entry);
      }
      if (released.contains(stream)) {
        tally(
            excuse.isPresent() ? "released despite an excuse" : "owed and released",
            stream,
            window,
            chance);
        if (excuse.isEmpty() && completeAt > window.closesAt()) {
          tally("that came late and were released", stream, window, chance);
        }
      } else {
        excuse
            .or(() -> excuseByOtherSet(stream, window, chance))
            .ifPresentOrElse(
                what -> tally("excused by " + what, stream, window, chance),
                () -> missing.add(entry));
      }
    }
    // A repair has its own roster, which leaves out streams whose floor is no longer met.
    boolean enough =
        isFinal(window)
            ? !window.parts.get(0).plan().isRepair() || Excuses.meetFloor(owed, window)
            : Excuses.meetFloor(missing, window);
    if (enough && !missing.isEmpty()) {
      return Optional.of(
          "%s lacks %s%s"
              .formatted(
                  window,
                  missing.stream().map(RosterEntry::stream).toList(),
                  chance.isRetry() ? " after a RETRY" : ""));
    }
    missing.forEach(entry -> tally("excused by the floor", entry.stream(), window, chance));
    return Optional.empty();
  }

  private Optional<String> excuseOf(String stream, WindowRecord window, Chance chance) {
    long from = chance.answers() - 2 * Excuses.EXCHANGE_MILLIS - excuses.clockDoubt();
    if (queries.wasTerminated(window.query)) {
      return Optional.of("the query's end");
    }

    if (excuses.wasAnybodyAway(stream, from, chance.answers() + Cast.PATIENCE.toMillis())) {
      return Optional.of("an outage at the last moment");
    }
    if (stage.arrivals().lapses.any(stream, chance.answers(), end -> end > from)) {
      return Optional.of("a wrong clock");
    }
    return excuses.lasting(stream, window, from);
  }

  private Optional<String> excuseByOtherSet(String stream, WindowRecord window, Chance chance) {
    for (Wire.Announced set : window.sets) {
      if (!window.parts.contains(set)
          && (set.streams().contains(stream) || !canRevise(window))
          && set.streams().stream()
              .anyMatch(member -> excuseOf(member, window, chance).isPresent())) {
        return Optional.of("a set that cannot open");
      }
      if (chance.isRetry()
          && set.streams().contains(stream)
          && excuses.hasSpent(stream, window)
          && ranOutOfTime(set, window, chance)) {
        return Optional.of("a token for a set that ran out of time");
      }
    }
    if (isFinal(window)) {
      return missedTheSet(stream, window) ? Optional.of("the one released row") : Optional.empty();
    }
    // Under trustees a token is spent before the set is known, and no other plan can use it.
    boolean stranded =
        stage.scheduler().withTrustees
            && excuses.hasSpent(stream, window)
            && (chance.isRetry()
                || window.sets.stream()
                    .anyMatch(
                        set -> !set.streams().contains(stream) && wasAsked(stream, set, window)));
    return stranded ? Optional.of("a token that missed its set") : Optional.empty();
  }

  /** Whether a set from before a RETRY lacked an answer past its timeout and the late period. */
  private boolean ranOutOfTime(Wire.Announced set, WindowRecord window, Chance retry) {
    long end =
        Math.max(
            set.at() + Cast.PATIENCE.toMillis(),
            window.window.end() + stage.scheduler().lateMillis);
    return set.at() < retry.answers()
        && stage.arrivals().answeredAt(set) > end - excuses.clockDoubt();
  }

  /**
   * Whether the stream was late for the run that fixed the set, or silent or without consent for
   * all of its wait.
   */
  private boolean missedTheSet(String stream, WindowRecord window) {
    Wire.Announced set = window.parts.get(0);
    if (stage.arrivals().lapses.any(stream, set.at(), end -> cameAfter(end, set.at()))) {
      return true;
    }
    List<WindowRecord.Asked> requests =
        window.requests.stream()
            .filter(each -> each.slot().equals(set.slot()) && each.at() <= set.at())
            .toList();
    int attempt = requests.stream().mapToInt(WindowRecord.Asked::attempt).max().orElse(0);
    List<WindowRecord.Asked> run =
        requests.stream().filter(each -> each.attempt() == attempt).toList();
    WindowRecord.Asked own =
        run.stream().filter(each -> each.stream().equals(stream)).findFirst().orElse(null);
    long completeAt = excuses.completeAt(stream, window);
    if (own == null) {
      long began = run.stream().mapToLong(WindowRecord.Asked::at).min().orElse(0);
      return completeAt > window.closesAt() - excuses.clockDoubt() && cameAfter(completeAt, began);
    }
    List<Arrivals.Timed> replies =
        stage.arrivals().repliesTo(set.slot()).stream()
            .filter(each -> each.reply().member() == own.member() && each.at() >= own.at())
            .toList();
    // A party that is there says something, even if it must first fetch the roster.
    if (replies.isEmpty()
        && !excuses.wasAnybodyAway(stream, own.at(), set.at() + Excuses.EXCHANGE_MILLIS)) {
      return false;
    }
    boolean waited =
        set.at() >= window.window.end() + Cast.PATIENCE.toMillis() - excuses.clockDoubt();
    return (waited
            || completeAt > window.closesAt() - excuses.clockDoubt()
            || replies.stream().anyMatch(each -> each.reply().deferred()))
        && replies.stream()
            .filter(
                each -> !each.reply().deferred() && each.reply().refusal() != Refusal.WINDOW_CLOSED)
            .allMatch(each -> cameAfter(each.at(), set.at()));
  }

  /** Whether the server may have decided what it sent at a time before it saw an arrival. */
  private boolean cameAfter(long arrival, long sent) {
    return arrival > sent - 1000 || excuses.wasServerAway(arrival, sent);
  }

  private static boolean wasAsked(String stream, Wire.Announced set, WindowRecord window) {
    return window.requests.stream()
        .anyMatch(each -> each.stream().equals(stream) && each.slot().equals(set.slot()));
  }

  private boolean isFinal(WindowRecord window) {
    return window.isReleased() && !canRevise(window);
  }

  private static boolean canRevise(WindowRecord window) {
    return window.query.emitsChanges() && hasRepairs(window);
  }

  private static boolean hasRepairs(WindowRecord window) {
    return window.plans.values().stream().noneMatch(plan -> plan.protocol() == Protocol.TWO_SERVER);
  }

  private void tally(String verdict, String stream, WindowRecord window, Chance chance) {
    if (!chance.isRetry()) {
      long readings =
          stage
              .oracle()
              .versions(stage.oracle().stream(stream), window.window.start(), window.window.end())
              .stream()
              .mapToInt(List::size)
              .min()
              .orElse(0);
      verdicts.merge("readings " + verdict, readings, Long::sum);
    }
  }
}
