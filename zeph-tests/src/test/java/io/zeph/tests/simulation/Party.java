package io.zeph.tests.simulation;

import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;

/** A process with a clock of its own, which takes steps when the scheduler lets it. */
abstract class Party {
  static final long NEVER = Long.MAX_VALUE;

  final Scheduler scheduler;
  final Dice dice;

  private final String name;
  private long clockError;
  private long pausedUntil;
  private long wrongSince;
  private long leastError;
  private long mostError;

  /** The times in which it took no steps, or had a clock that made it refuse to. */
  private final List<Window> absences = new ArrayList<>();

  Party(String name, Scheduler scheduler) {
    this.name = name;
    this.scheduler = scheduler;
    this.dice = scheduler.dice;
    scheduler.add(this);
  }

  /** When it next has work, by its own clock. */
  abstract long dueAt();

  abstract void step();

  /** When it next has work, in true time. */
  final long nextStep() {
    long due = dueAt();
    return due == NEVER ? NEVER : Math.max(pausedUntil, due - clockError);
  }

  final boolean isAwake() {
    return pausedUntil < scheduler.now();
  }

  final long clock() {
    return scheduler.now() + clockError;
  }

  final void setClockError(long millis) {
    if (clockError < -TimeBounds.CLOCK_SKEW_MILLIS / 2) {
      absences.add(new Window(wrongSince, scheduler.now() + 1));
    }
    wrongSince = scheduler.now();
    leastError = Math.min(leastError, millis);
    mostError = Math.max(mostError, millis);
    clockError = millis;
    scheduler.note("%s has a clock error of %d ms", this, millis);
  }

  final void pauseFor(long millis) {
    pausedUntil = Math.max(pausedUntil, scheduler.now() + millis);
    absences.add(new Window(scheduler.now(), pausedUntil + 1));
  }

  /** It goes on taking steps, but some of its answers wait. */
  final void beBusyUntil(long time) {
    absences.add(new Window(scheduler.now(), time + 1));
  }

  final boolean wasAwayBetween(long from, long until) {
    return absences.stream().anyMatch(each -> each.start() <= until && each.end() >= from);
  }

  /** How far its clock's errors have been apart. */
  final long clockSpread() {
    return mostError - leastError;
  }

  /** Mostly shorter than the transformer's timeouts, and sometimes longer. */
  final void pause() {
    pauseFor(dice.between(0, dice.chance(0.7) ? 3000 : 45_000));
  }

  @Override
  public final String toString() {
    return name;
  }
}
