package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Stores a coordinator's {@link DormantWindow}s, with a timer for each. None is kept in memory. */
final class DormantWindows {
  record Timer(long dueAt, Bytes plan, long windowStart) {
    Key key() {
      return Key.of("").and(dueAt).and(plan).and(windowStart);
    }
  }

  private final CoordinatorContext context;
  private final GroupRuns runs;
  private final Table<DormantWindow.Stored> table;
  private final Table<Timer> timers;

  /** No timer is due before this. Scans start here, and so pass over the store's tombstones. */
  private long firstDue;

  DormantWindows(CoordinatorContext context, GroupRuns runs) {
    this.context = context;
    this.runs = runs;
    table = new Table<>(context.store(), FormatId.DORMANT_WINDOW, DormantWindow.Stored.class);
    timers = new Table<>(context.store(), FormatId.DORMANT_WINDOW_TIMER, Timer.class);
  }

  /**
   * A window that is new here, and must still {@link DormantWindow#enter} its stage and be saved.
   */
  DormantWindow add(
      LivePlan plan, RoundState round, LateStreams streams, DormantWindow.Stage stage) {
    DormantWindow window =
        DormantWindow.of(plan, round, streams, stage, context.service().timing());
    runs.of(plan).countDormant(plan, 1, window.asking);
    return window;
  }

  Optional<DormantWindow> find(Bytes plan, long windowStart) {
    return context
        .plan(plan)
        .filter(found -> runs.of(found).generations().useOf(found).dormant() > 0)
        .flatMap(found -> table.get(keyOf(found, windowStart)))
        .map(this::load);
  }

  /** A group's window, under whichever plan first ran it, if its late streams wait for a repair. */
  Optional<DormantWindow> findRepairable(String route, long windowStart) {
    List<DormantWindow.Stored> found = new ArrayList<>(1);
    Key key = RouteKeys.of(route);
    table.scan(key.and(windowStart), key.and(windowStart + 1), found::add);
    return found.stream()
        .filter(
            each ->
                each.stage() == DormantWindow.Stage.REPAIRABLE
                    || each.stage() == DormantWindow.Stage.REPAIR_REQUESTED)
        .findFirst()
        .map(this::load);
  }

  /** Visits a launch's windows in a period. The action may change any window. */
  void forEach(long launch, Period period, Consumer<DormantWindow> action) {
    forEach(RouteKeys.before(launch), RouteKeys.before(launch + 1), period, action);
  }

  /** The same for one group. */
  void forEach(String route, Period period, Consumer<DormantWindow> action) {
    Key key = RouteKeys.of(route);
    forEach(key.and(period.fromMillis()), key.and(period.untilMillis()), period, action);
  }

  private void forEach(Key first, Key last, Period period, Consumer<DormantWindow> action) {
    List<Timer> found = new ArrayList<>();
    table.scan(
        first,
        last,
        each -> {
          long start = each.round().window().start();
          if (start >= period.fromMillis() && start < period.untilMillis()) {
            found.add(new Timer(each.timer(), each.round().plan(), start));
          }
          return true;
        });
    found.forEach(each -> find(each.plan(), each.windowStart()).ifPresent(action));
  }

  void save(DormantWindow window) {
    // A timer that fires too early is only set again, which is cheaper than moving it each time.
    if (window.dueAt() < window.timer) {
      clearTimer(window);
      window.timer = window.dueAt();
      timers.put(timerOf(window).key(), timerOf(window));
      firstDue = Math.min(firstDue, window.timer);
    }
    window.streams.save();
    table.put(keyOf(window.plan, window.window().start()), window.stored());
  }

  /** Leaves its {@link LateStreams} to the caller. */
  void remove(DormantWindow window) {
    clearTimer(window);
    table.delete(keyOf(window.plan, window.window().start()));
    runs.of(window.plan).countDormant(window.plan, -1, window.asking);
    runs.wake(window.plan);
  }

  long dueAt() {
    return firstDue;
  }

  /** Hands over some windows whose timers have fired. The action must save or remove each. */
  void takeDue(long now, int most, Consumer<DormantWindow> action) {
    if (firstDue > now) {
      return;
    }
    List<Timer> due = new ArrayList<>();
    long from = firstDue;
    firstDue = Machine.NEVER;
    timers.scanFrom(
        Key.of("").and(from),
        timer -> {
          if (timer.dueAt() <= now && due.size() < most) {
            return due.add(timer);
          }
          firstDue = timer.dueAt();
          return false;
        });
    for (Timer timer : due) {
      // An earlier action may have dealt with this window too.
      find(timer.plan(), timer.windowStart())
          .filter(window -> window.timer == timer.dueAt())
          .ifPresent(
              window -> {
                clearTimer(window);
                action.accept(window);
              });
    }
  }

  private void clearTimer(DormantWindow window) {
    if (window.timer != Machine.NEVER) {
      timers.delete(timerOf(window).key());
      window.timer = Machine.NEVER;
    }
  }

  private DormantWindow load(DormantWindow.Stored stored) {
    LivePlan plan = context.plan(stored.round().plan()).orElseThrow();
    LateStreams streams = new LateStreams(context.lateStreams, plan, stored.round().window());
    return new DormantWindow(plan, stored, streams, context.service().timing());
  }

  private static Timer timerOf(DormantWindow window) {
    return new Timer(window.timer, window.plan.id(), window.window().start());
  }

  private static Key keyOf(LivePlan plan, long windowStart) {
    return RouteKeys.of(plan.route()).and(windowStart).and(plan.id());
  }
}
