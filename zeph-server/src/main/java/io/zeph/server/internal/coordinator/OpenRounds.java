package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A coordinator's {@link GroupRun}s with their open windows, and when each next has work. */
public final class OpenRounds {
  private static final int RUNS_PER_STEP = 200;

  private final CoordinatorContext context;
  private final Map<String, GroupRun> runs = new HashMap<>();
  private final RunSchedule schedule = new RunSchedule();

  OpenRounds(CoordinatorContext context, long now) {
    this.context = context;
    for (GroupRun.RunState state : context.runs.all()) {
      runs.put(state.route(), new GroupRun(context, state, now));
      schedule.wake(state.route(), 0);
    }
    for (Round.RoundState state : context.rounds.all()) {
      LivePlan plan = context.plans.find(state.plan()).orElseThrow();
      runOf(plan).track(Round.restore(context, plan, state), now);
    }
  }

  /** Lets a window take a step, unless it has ended or was never opened. */
  public void withRound(Bytes plan, long windowStart, long now, Consumer<Round> step) {
    GroupRun run = context.plans.find(plan).map(this::runOf).orElse(null);
    Round round = run == null ? null : run.round(plan, windowStart).orElse(null);
    if (run != null && round != null && run.apply(round, now, step)) {
      schedule.wake(run.route(), 0);
    }
  }

  /** The same for a step that can reject its message. */
  public Optional<Rejection> offer(
      Bytes plan, long windowStart, long now, Function<Round, Optional<Rejection>> step) {
    List<Rejection> rejection = new ArrayList<>(1);
    withRound(plan, windowStart, now, round -> step.apply(round).ifPresent(rejection::add));
    return rejection.stream().findFirst();
  }

  /** Notes that a controller has answered, which gives the others more time. */
  public void noteProgress(LivePlan plan, long windowStart, long now) {
    runOf(plan).deadlines().onAnswer(windowStart, now);
  }

  void add(LivePlan plan, long now) {
    runs.computeIfAbsent(
        plan.route(),
        route ->
            new GroupRun(
                context,
                new GroupRun.RunState(route, List.of(), 0, Machine.NEVER, GroupRun.Stage.RUNNING),
                now));
    withRun(plan.route(), run -> run.add(plan));
  }

  boolean has(String route) {
    return runs.containsKey(route);
  }

  void withRun(String route, Consumer<GroupRun> change) {
    GroupRun run = runs.get(route);
    if (run != null) {
      change.accept(run);
      schedule.wake(route, 0);
    }
  }

  GroupRun runOf(LivePlan plan) {
    return Objects.requireNonNull(runs.get(plan.route()));
  }

  void tick(long now) {
    for (String route : schedule.takeDue(now, RUNS_PER_STEP)) {
      GroupRun run = runs.get(route);
      if (run != null) {
        schedule.wake(route, run.step(now));
        if (run.isGone()) {
          runs.remove(route);
        }
      }
    }
  }

  long dueAt() {
    return schedule.firstDue();
  }
}
