package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.roster.LivePlan;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A coordinator's {@link GroupRun}s, and when each next has work. */
final class GroupRuns {
  private static final int RUNS_PER_STEP = 200;

  private final CoordinatorContext context;
  private final NavigableMap<String, GroupRun> runs = new TreeMap<>();
  private final Map<String, Integer> countByQuery = new HashMap<>();
  private final RunSchedule schedule = new RunSchedule();

  GroupRuns(CoordinatorContext context) {
    this.context = context;
  }

  void add(GroupRun run) {
    runs.put(run.id(), run);
    countByQuery.merge(run.query(), 1, Integer::sum);
    wake(run);
  }

  Optional<GroupRun> find(String id) {
    return Optional.ofNullable(runs.get(id));
  }

  GroupRun of(LivePlan plan) {
    return find(GroupRun.idOf(plan)).orElseThrow();
  }

  Collection<GroupRun> all() {
    return runs.values();
  }

  List<GroupRun> ofLaunch(long launch) {
    return List.copyOf(ofLaunchFrom(launch, Routes.prefixOf(launch)));
  }

  /** A view of a launch's runs from an id on. */
  Collection<GroupRun> ofLaunchFrom(long launch, String id) {
    return runs.subMap(id, Routes.prefixOf(launch) + Character.MAX_VALUE).values();
  }

  void wake(GroupRun run) {
    schedule.wake(run.id(), 0);
  }

  void wake(LivePlan plan) {
    wake(of(plan));
  }

  void tick(long now) {
    for (String id : schedule.takeDue(now, RUNS_PER_STEP)) {
      GroupRun run = runs.get(id);
      if (run != null) {
        schedule.wake(run.id(), run.step(now));
        if (run.isGone()) {
          remove(run);
        }
      }
    }
  }

  long dueAt() {
    return schedule.firstDue();
  }

  private void remove(GroupRun run) {
    runs.remove(run.id());
    if (countByQuery.computeIfPresent(run.query(), (name, n) -> n == 1 ? null : n - 1) == null) {
      context.gauges.forget(run.query());
    }
  }
}
