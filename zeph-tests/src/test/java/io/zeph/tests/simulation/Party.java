package io.zeph.tests.simulation;

/** A process with a clock of its own, which takes steps when the scheduler lets it. */
abstract class Party {
  static final long NEVER = Long.MAX_VALUE;

  final Scheduler scheduler;
  final Dice dice;

  private final String name;
  private long clockError;
  private long pausedUntil;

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
    clockError = millis;
    scheduler.note("%s has a clock error of %d ms", this, millis);
  }

  final void pauseFor(long millis) {
    pausedUntil = scheduler.now() + millis;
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
