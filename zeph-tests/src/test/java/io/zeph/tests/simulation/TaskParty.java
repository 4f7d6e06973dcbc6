package io.zeph.tests.simulation;

import io.zeph.tests.world.Task;
import java.util.List;

/** One task of the transformer. A step is one message, one timer or one commit. */
final class TaskParty extends Party {
  private static final long GATHER_MILLIS = 200;

  private final Task task;
  private final Mishaps mishaps;
  private final Runnable afterCommit;
  private List<LocalFiles> files = List.of();
  private boolean outlastsRetention;
  private boolean lostInput;
  private boolean uncommitted;

  /** Until when, in true time, gathered requests wait for others. */
  private long gathersUntil;

  TaskParty(String name, Task task, Stage stage, Runnable afterCommit) {
    super(name, stage.scheduler());
    mishaps = stage.mishaps();
    this.task = task;
    this.afterCommit = afterCommit;
  }

  @Override
  long dueAt() {
    return !task.isUp() || uncommitted || task.hasInput()
        ? 0
        : task.isOnlyGathering() ? gathersUntil + clock() - scheduler.now() : task.dueAt();
  }

  @Override
  void step() {
    if (!task.isUp()) {
      scheduler.note("%s starts", this);
      for (LocalFiles each : files) {
        scheduler.count(each.catchUp(scheduler.now()) ? "store caught up" : "store rebuilt");
      }
      files = List.of();
      task.commit();
      task.start(clock());
      if (outlastsRetention) {
        loseInput();
      }
    } else if (!uncommitted || dice.chance(0.7)) {
      boolean worked = dice.chance(0.8) ? consume() || tick() : tick() || consume();
      uncommitted |= worked;
      if (!worked) {
        commit();
      }
    } else {
      commit();
    }
  }

  /** Nothing more reaches its disk before it is killed, as in a store that is quiet. */
  void stopFlushing() {
    if (task.isUp() && !uncommitted && files.isEmpty()) {
      scheduler.hit(Fault.TASK_FILES_OUTDATED, this);
      long now = scheduler.now();
      files = List.of(new LocalFiles(task.state(), now), new LocalFiles(task.records(), now));
      scheduler.within(Math.min(60_000, Scheduler.CALM - now), this::crash);
    }
  }

  void stayDownTooLong() {
    crash();
    pauseFor(dice.between(0, Math.min(45_000, Scheduler.CALM - scheduler.now())));
    outlastsRetention = true;
  }

  /** Whether it is a coordinator whose input has expired, perhaps with a first plan in it. */
  boolean mayHaveLostAPlan() {
    return lostInput && toString().startsWith("coordinator");
  }

  boolean hasLostInput() {
    return lostInput;
  }

  Task task() {
    return task;
  }

  void crash() {
    task.crash();
    uncommitted = false;

    pause();
  }

  /** Retention takes the oldest messages first, so the newer ones may be left. */
  private void loseInput() {
    outlastsRetention = false;
    if (task.hasInput()) {
      lostInput = true;
      mishaps.add("expired input", stream -> true, scheduler.now());
      int from = task.position();
      task.loseInput(clock());
      task.seek(dice.chance(0.5) ? task.position() : (int) dice.between(from + 1, task.position()));
      scheduler.hit(Fault.INPUT_EXPIRED, "%s: %d messages".formatted(this, task.position() - from));
      task.commit();
      afterCommit.run();
    }
  }

  private boolean consume() {
    if (!task.isOnlyGathering()) {
      gathersUntil = scheduler.now() + dice.between(0, GATHER_MILLIS);
    }
    return task.consume(clock());
  }

  private boolean tick() {
    return (!task.isOnlyGathering() || scheduler.now() >= gathersUntil) && task.tick(clock());
  }

  private void commit() {
    if (scheduler.strikes(Fault.TASK_CRASHED_BEFORE_COMMIT, 0.015, this)) {
      crash();
      return;
    }
    task.commit();
    uncommitted = false;
    files.forEach(each -> each.onCommit(scheduler.now()));
    afterCommit.run();
    if (scheduler.strikes(Fault.TASK_CRASHED, 0.015, this)
        || (task.isOnlyGathering()
            && scheduler.strikes(Fault.SHARD_CRASHED_GATHERING, 0.2, this))) {
      crash();
    }
  }
}
