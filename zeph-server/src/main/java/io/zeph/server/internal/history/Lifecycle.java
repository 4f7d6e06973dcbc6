package io.zeph.server.internal.history;

import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.storage.ReportLog;
import io.zeph.server.internal.storage.SensorLog;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Deletes and rolls up, in bounded steps: what an owner commands, what an owner's rule or the
 * operator's retention finds too old, and all that an erased owner leaves.
 */
final class Lifecycle {
  private static final int UNITS_PER_STEP = 2000;
  private static final int UNITS_PER_PURGE = 100;
  private static final int STREAMS_PER_STEP = 200;
  private static final int MAX_TASKS_PER_STREAM = 100;

  private static final long LONGEST_SWEEP_MILLIS = Duration.ofHours(1).toMillis();
  private static final long SHORTEST_SWEEP_MILLIS = Duration.ofSeconds(10).toMillis();

  enum Job {
    DELETE,
    /** Deletes, and then frees the stream's id for new records. */
    ERASE,
    ROLL_UP
  }

  /** What is left to do of a job. */
  @WireName("Chore")
  record Task(long number, Job job, String stream, TickRange rest, long resolution) {
    Key key() {
      return Key.of("").and(number);
    }
  }

  /** An owner's rule, and the tick up to which its roll-ups are scheduled. */
  record Rule(StorageCommand.Retention keep, long rolledUntil) {}

  private final Index index;
  private final EnvelopeTable envelopes;
  private final ReportLog reports;
  private final SensorLog sensors;
  private final Function<String, Optional<Annotation>> streams;
  private final @Nullable Duration retention;
  private final Table<Task> taskTable;
  private final Table<Rule> rules;
  private final Map<String, Optional<Rule>> cachedRules = new HashMap<>();
  private final Deque<Task> tasks = new ArrayDeque<>();
  private long lastNumber;
  private long sweepAt;
  private String sweptStream = "";

  Lifecycle(
      Index index,
      EnvelopeTable envelopes,
      ReportLog reports,
      SensorLog sensors,
      Store state,
      Function<String, Optional<Annotation>> streams,
      @Nullable Duration retention) {
    this.index = index;
    this.envelopes = envelopes;
    this.reports = reports;
    this.sensors = sensors;
    this.streams = streams;
    this.retention = retention;
    taskTable = new Table<>(state, FormatId.CHORE, Task.class);
    rules = new Table<>(state, FormatId.RETENTION_RULE, Rule.class);
    taskTable.forEach(tasks::add);
    lastNumber = tasks.isEmpty() ? 0 : tasks.getLast().number();
    boolean noRules = rules.scanFrom(Key.of(""), rule -> false);
    sweepAt = retention == null && noRules ? Machine.NEVER : 0;
  }

  /**
   * A rolled-up sum that the range touches is deleted entirely. False if there are too many ranges.
   */
  boolean delete(String stream, TickRange range) {
    return range.isEmpty()
        || schedule(
            Job.DELETE,
            stream,
            new TickRange(
                index.indivisibleAt(stream, range.from()).from(),
                index.indivisibleAt(stream, range.until()).until()));
  }

  /** A late record in time that is rolled up makes the next sweep roll that time up again. */
  void onRecord(CipherRecord record) {
    // Without any rule, no sweep is ever due.
    Rule rule = sweepAt == Machine.NEVER ? null : ruleOf(record.stream());
    long tick = record.tail().node().tick();
    if (rule != null && tick < rule.rolledUntil()) {
      setRule(record.stream(), new Rule(rule.keep(), tick - tick % rule.keep().resolution()));
    }
  }

  void erase(String stream) {
    setRule(stream, null);
    schedule(Job.ERASE, stream, TickRange.ALL);
  }

  /** False if the stream has too many tasks waiting to take another roll-up. */
  boolean hasRoom(String stream) {
    return tasks.stream().filter(each -> each.stream().equals(stream)).count()
        < MAX_TASKS_PER_STREAM;
  }

  void rollUp(String stream, TickRange range, long resolution) {
    TickRange whole = range.wholeWindows(resolution);
    if (!whole.isEmpty()) {
      add(new Task(++lastNumber, Job.ROLL_UP, stream, whole, resolution));
    }
  }

  void keep(Annotation stream, StorageCommand.Retention keep, long now) {
    if (keep.rollUpAfter() == 0 && keep.deleteAfter() == 0) {
      setRule(stream.stream(), null);
    } else {
      setRule(stream.stream(), new Rule(keep, 0));
      expire(stream, now);
      sweepAt = Math.min(sweepAt, now + sweepMillis());
    }
  }

  long dueAt() {
    return tasks.isEmpty() ? sweepAt : 0;
  }

  void step(long now) {
    WorkBudget budget = new WorkBudget(UNITS_PER_STEP);
    while (!tasks.isEmpty() && !budget.isSpent()) {
      Task task = tasks.remove();
      TickRange rest = new TickRange(work(task, budget), task.rest().until());
      if (!rest.isEmpty()) {
        add(new Task(task.number(), task.job(), task.stream(), rest, task.resolution()));
      } else {
        taskTable.delete(task.key());
        if (task.job() == Job.ERASE) {
          finishErasure(task.stream());
        }
      }
    }
    if (sweepAt <= now) {
      List<String> some = index.streamsAfter(sweptStream, STREAMS_PER_STEP);
      some.forEach(stream -> streams.apply(stream).ifPresent(found -> expire(found, now)));
      sweptStream = some.isEmpty() ? "" : some.get(some.size() - 1);
      sweepAt = some.isEmpty() ? now + sweepMillis() : sweepAt;
    }
  }

  /** Returns the tick from which to go on. */
  private long work(Task task, WorkBudget budget) {
    TickRange rest = task.rest();
    if (task.job() == Job.ROLL_UP) {
      budget.spend(1);
      return index.rollUpStep(task.stream(), rest, task.resolution(), budget);
    }
    long reached =
        envelopes.delete(task.stream(), rest, UNITS_PER_STEP)
                && reports.delete(task.stream(), rest, UNITS_PER_STEP)
                && sensors.delete(task.stream(), rest, UNITS_PER_STEP)
            ? index.purgeStep(task.stream(), rest)
            : rest.from();
    budget.spend(reached < rest.until() ? UNITS_PER_STEP : UNITS_PER_PURGE);
    return reached;
  }

  /** Drops the stream's other tasks, which must not touch a new stream of the same id. */
  private void finishErasure(String stream) {
    tasks.stream()
        .filter(other -> other.stream().equals(stream))
        .forEach(other -> taskTable.delete(other.key()));
    tasks.removeIf(other -> other.stream().equals(stream));
    index.forget(stream);
  }

  private void expire(Annotation stream, long now) {
    String id = stream.stream();
    long tick = now / stream.tickMillis();
    long oldest = retention == null ? 0 : (now - retention.toMillis()) / stream.tickMillis();
    Rule rule = ruleOf(id);
    if (rule != null) {
      StorageCommand.Retention keep = rule.keep();
      oldest = keep.deleteAfter() == 0 ? oldest : Math.max(oldest, tick - keep.deleteAfter());
      long old = tick - keep.rollUpAfter();
      long border = old - old % keep.resolution();
      if (keep.rollUpAfter() > 0 && border > rule.rolledUntil()) {
        rollUp(id, new TickRange(rule.rolledUntil(), border), keep.resolution());
        setRule(id, new Rule(keep, border));
      }
    }
    long kept = index.firstKept(id);
    long until = oldest > kept ? index.indivisibleAt(id, oldest).from() : kept;
    if (until > kept) {
      schedule(Job.DELETE, id, new TickRange(kept, until));
    }
  }

  private @Nullable Rule ruleOf(String stream) {
    return cachedRules.computeIfAbsent(stream, id -> rules.get(Key.of(id))).orElse(null);
  }

  private void setRule(String stream, @Nullable Rule rule) {
    cachedRules.remove(stream);
    if (rule == null) {
      rules.delete(Key.of(stream));
    } else {
      rules.put(Key.of(stream), rule);
    }
  }

  private boolean schedule(Job job, String stream, TickRange range) {
    if (!index.markDeleted(stream, range)) {
      return false;
    }
    add(new Task(++lastNumber, job, stream, range, 1));
    return true;
  }

  private void add(Task task) {
    tasks.add(task);
    taskTable.put(task.key(), task);
  }

  private long sweepMillis() {
    long wanted = retention == null ? LONGEST_SWEEP_MILLIS : retention.toMillis() / 8;
    return Math.max(SHORTEST_SWEEP_MILLIS, Math.min(LONGEST_SWEEP_MILLIS, wanted));
  }
}
