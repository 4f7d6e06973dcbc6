package io.zeph.tests.simulation;

import io.zeph.crypto.internal.report.Reports;
import io.zeph.shared.internal.plan.Plan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Owns true time, and decides by the seed who takes the next step and what goes wrong. */
final class Scheduler {
  static final long START = Instant.parse("2025-03-01T12:00:00Z").toEpochMilli();

  /** No fault strikes from this time on. */
  static final long CALM = START + 110_000;

  /** The end of the last window that faults can reach. */
  static final long STORM_END = START + 120_000;

  private static final List<Long> SHORT_LATE_PERIODS =
      List.of(0L, 40_000L, 40_000L, 100_000L, 100_000L);
  private static final int MOST_STEPS = 100_000;

  private record Event(long time, long order, Runnable action) {}

  final Dice dice;

  /** The end of the last window with readings. One seed in six goes on, to show recovery. */
  final long horizon;

  /** Whether the owners choose trustees, as in one seed in four. */
  final boolean withTrustees;

  /** Whether they name a recipient, as in one seed in eleven. */
  final boolean withRecipient;

  /** Whether they choose two-server, as in one seed in sixteen. It needs the Rust core. */
  final boolean withLightServer;

  /** Whether they share their history with readers, as in one seed in five. */
  final boolean withReaders;

  /** Whether all owners take part, and outages are the main trouble, as in one seed in three. */
  final boolean withOutages;

  /**
   * Whether half of the devices are a little late for a query that revises, as in one seed in nine.
   */
  final boolean withRevisions;

  /** The late period of all queries. A short one ends within the run. */
  final long lateMillis;

  private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
  private final Queue<Event> agenda =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
  private final List<Party> parties = new ArrayList<>();
  private final Map<String, Long> counts;
  private final List<String> trace;
  private long now = START - 2000;
  private long events;
  private int steps;

  /** Takes a list for the trace, or null to keep none. */
  Scheduler(long seed, Map<String, Long> counts, List<String> trace) {
    this.dice = new Dice(seed);
    this.counts = counts;
    this.trace = trace;
    horizon = dice.below(6) == 0 ? START + 240_000 : STORM_END;
    double share = dice.pick(List.of(0.1, 0.25, 0.25, 0.5));
    withOutages = seed % 3 == 0;
    withRevisions = seed % 9 == 0;
    double recoveryShare = withRevisions ? 0.1 : 0.35;
    Arrays.stream(Fault.values())
        .filter(
            fault ->
                dice.chance(
                    !withOutages ? share : fault.concernsRecovery() ? recoveryShare : share / 5))
        .forEach(faults::add);
    lateMillis =
        dice.chance(withOutages ? 0.5 : 0.2)
            ? dice.pick(SHORT_LATE_PERIODS)
            : Plan.DEFAULT_LATE_MILLIS;
    withTrustees = seed % 4 == 0;
    withLightServer = seed % 16 == 2 && Reports.isAvailable();
    withRecipient = seed % 11 == 0 && !withLightServer;
    withReaders = seed % 5 == 1;
    faults.removeIf(fault -> !fault.canStrike(this));
    if (faults.contains(Fault.SPLICED_SEALS)) {
      faults.add(Fault.PRODUCER_RESTORED);
    }
    if (faults.contains(Fault.INPUT_EXPIRED) && dice.chance(0.5)) {
      faults.add(Fault.OWNER_ERASED);
    }
    if (faults.contains(Fault.TRUSTEE_RESTORED) && dice.chance(0.5)) {
      faults.add(Fault.JOURNAL_CUT);
    }
    if (withRevisions) {
      faults.add(Fault.DEVICES_OFFLINE);
    }
    if (faults.contains(Fault.CRASHED_IN_CHECK)) {
      faults.add(Fault.CHECK_SLOW);
    }

    note("%s, late period: %d, faults: %s", Hosting.of(seed), lateMillis, faults);
  }

  long now() {
    return now;
  }

  boolean showsRecovery() {
    return horizon > STORM_END;
  }

  void add(Party party) {
    parties.add(party);
  }

  void at(long time, Runnable action) {
    agenda.add(new Event(time, events++, action));
  }

  void within(long millis, Runnable action) {
    at(now + dice.between(0, millis), action);
  }

  boolean has(Fault fault) {
    return faults.contains(fault);
  }

  /**
   * Tries a fault at a few random times, if this seed has it. The action reports a {@link #hit}.
   */
  void sometimes(Fault fault, int mostTimes, Runnable action) {
    for (int left = has(fault) ? 1 + dice.below(mostTimes) : 0; left > 0; left--) {
      at(dice.between(START, CALM - 1), action);
    }
  }

  /** Whether a fault strikes at this opportunity. */
  boolean strikes(Fault fault, double probability, Object victim) {
    boolean strikes = now < CALM && has(fault) && dice.chance(probability);
    if (strikes) {
      hit(fault, victim);
    }
    return strikes;
  }

  void hit(Fault fault, Object victim) {
    count(fault.name());
    note("%s %s", fault, victim);
  }

  void count(String what) {
    count(what, 1);
  }

  void count(String what, long times) {
    counts.merge(what, times, Long::sum);
  }

  /** The same, apart for each protocol. */
  void countByProtocol(String what, long times) {
    count(
        (withTrustees ? "trustees: " : withLightServer ? "two-server: " : "pairwise: ") + what,
        times);
  }

  boolean isTracing() {
    return trace != null;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  void note(String format, Object... arguments) {
    if (isTracing()) {
      trace.add("%8d %s".formatted(now - START, format.formatted(arguments)));
    }
  }

  void runUntil(long time) {
    List<Party> ready = new ArrayList<>();
    while (now < time) {
      Invariant.NO_PARTY_FAILS.require(++steps < MOST_STEPS, () -> "the parties never rest");
      long next = agenda.isEmpty() ? time : Math.min(time, agenda.peek().time());
      if (next <= now) {
        agenda.remove().action().run();
        continue;
      }
      ready.clear();
      for (Party party : parties) {
        long due = party.nextStep();
        next = Math.min(next, due);
        if (due <= now) {
          ready.add(party);
        }
      }
      if (ready.isEmpty()) {
        now = next;
      } else {
        dice.pick(ready).step();
        now += dice.below(8);
      }
    }
  }
}
