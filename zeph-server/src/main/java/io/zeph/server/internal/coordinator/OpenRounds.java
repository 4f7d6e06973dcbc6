package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.derived.RunProgress;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings each message to the window that it is about, whether that is open or dormant. */
public final class OpenRounds {
  /** Each plan that a dormant window keeps has its changes, and a few bits a seat, in memory. */
  private static final int MAX_GENERATIONS = 1000;

  private final CoordinatorContext context;
  private final GroupRuns runs;
  private final GroupRun.Listener listener;
  private final Repairs repairs;
  private final Recovery recovery;

  OpenRounds(CoordinatorContext context, long now) {
    this.context = context;
    runs = new GroupRuns(context);
    DormantWindows dormant = new DormantWindows(context, runs);
    Outcomes outcomes = new Outcomes(context, runs, dormant);
    repairs = new Repairs(context, dormant, outcomes);
    recovery = new Recovery(context, runs, dormant, outcomes, repairs);
    listener = new Endings(outcomes, repairs);
    for (RunState state : context.runs.all()) {
      LivePlan plan = context.plan(state.generations().get(0).plan()).orElseThrow();
      runs.add(new GroupRun(context, listener, plan, state, now));
    }
    for (RoundState state : context.rounds.all()) {
      LivePlan plan = context.plan(state.plan()).orElseThrow();
      GroupRun run = runs.of(plan);
      run.track(run.round(plan, state), now);
    }
  }

  private record Endings(Outcomes outcomes, Repairs repairs) implements GroupRun.Listener {
    @Override
    public void onEnd(Round round, Ending ending, long now) {
      outcomes.settle(round, ending, now);
    }

    @Override
    public Optional<RoundTerms> onRepairOf(Repair repair, LivePlan plan, Window window, long now) {
      return repairs.take(repair, plan, window, now);
    }

    @Override
    public void onRepaired(Repair repair) {
      repairs.onEnd(repair);
    }
  }

  /** Lets a window take a step, and returns false if it is not open. */
  public boolean withRound(Bytes plan, long windowStart, long now, Consumer<Round> step) {
    GroupRun run = context.plan(plan).map(runs::of).orElse(null);
    Round round = run == null ? null : run.find(plan, windowStart).orElse(null);
    if (run != null && round != null && run.apply(round, now, step)) {
      runs.wake(run);
    }
    return round != null;
  }

  /** Offers an answer to a window's fixed set, which is woken if it is dormant. */
  public Optional<Rejection> offer(
      Bytes plan, long windowStart, long now, Function<Round, Optional<Rejection>> step) {
    List<Rejection> rejection = new ArrayList<>(1);
    Consumer<Round> take = round -> step.apply(round).ifPresent(rejection::add);
    if (!withRound(plan, windowStart, now, take)) {
      recovery.wakeFixed(plan, windowStart, now);
      withRound(plan, windowStart, now, take);
    }
    return rejection.stream().findFirst();
  }

  /** Notes that a controller has answered, which gives the others more time. */
  public void noteProgress(LivePlan plan, long windowStart, long now) {
    GroupRun run = runs.of(plan);
    run.find(plan.id(), windowStart).ifPresent(round -> run.deadlines().onAnswer(round, now));
  }

  /** Takes a masked token for a window that is not open, and returns whether to keep it. */
  public boolean onLateToken(LivePlan plan, long windowStart, List<Integer> members, long now) {
    return recovery.onToken(plan.id(), windowStart, members, now);
  }

  void onLateRecords(ToCoordinator.Late late, long now) {
    context.plan(late.plan()).ifPresent(plan -> runs.of(plan).deadlines().onLateRecords(now));
    LateStreams.State news = late.usable() ? LateStreams.State.ARRIVED : LateStreams.State.OUT;
    Consumer<Round> note = round -> round.note(late.member(), news);
    if (!withRound(late.plan(), late.windowStart(), now, note)) {
      recovery.onLateRecords(late.plan(), late.windowStart(), late.member(), news, now);
    }
  }

  RunProgress progress() {
    return new LaunchProgress(runs);
  }

  Recovery recovery() {
    return recovery;
  }

  Repairs repairs() {
    return repairs;
  }

  void add(LivePlan plan, @Nullable Repair repair, long now) {
    String id = GroupRun.idOf(plan);
    if (!has(id)) {
      runs.add(new GroupRun(context, listener, plan, RunState.empty(plan.route(), repair), now));
    }
    withRun(id, run -> run.add(plan));
    List<LivePlan> kept = runs.of(plan).generations().all();
    int surplus = kept.size() - MAX_GENERATIONS;
    if (surplus > 0) {
      recovery.expire(kept.get(surplus - 1), kept.get(surplus).plan().fromMillis(), now);
    }
  }

  boolean has(String route) {
    return runs.find(route).isPresent();
  }

  void withRun(String id, Consumer<GroupRun> change) {
    runs.find(id)
        .ifPresent(
            run -> {
              change.accept(run);
              runs.wake(run);
            });
  }

  GroupRun runOf(LivePlan plan) {
    return runs.of(plan);
  }

  void finish(long launch) {
    runs.ofLaunch(launch).forEach(run -> withRun(run.id(), GroupRun::finish));
  }

  void cancel(long launch, long now) {
    runs.ofLaunch(launch).forEach(run -> withRun(run.id(), same -> run.stop(now)));
    recovery.cancel(launch, now);
  }

  void resumeUnmanaged() {
    runs.all().stream()
        .filter(run -> !run.isManaged())
        .forEach(run -> withRun(run.id(), GroupRun::resume));
  }

  void tick(long now) {
    runs.tick(now);
    recovery.tick(now);
  }

  long dueAt() {
    return Math.min(runs.dueAt(), recovery.dueAt());
  }
}
