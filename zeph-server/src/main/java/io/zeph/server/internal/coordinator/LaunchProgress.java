package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.derived.RunProgress;
import io.zeph.server.internal.runtime.Caches;
import java.util.Map;

/**
 * Finds the slowest of a launch's groups. That is asked after every row, so it goes on from the
 * group that was slowest last time, and looks at all only when a window has passed.
 */
final class LaunchProgress implements RunProgress {
  private static final int LAUNCHES = 1024;

  /** All runs before this one are past that window. */
  private record Slowest(String id, long unwrittenFrom) {}

  private final GroupRuns runs;
  private final Map<Long, Slowest> slowest = Caches.map(LAUNCHES);

  LaunchProgress(GroupRuns runs) {
    this.runs = runs;
  }

  @Override
  public long unwrittenFrom(long launch, long bound) {
    Slowest known = slowest.remove(launch);
    if (known != null) {
      for (GroupRun run : runs.ofLaunchFrom(launch, known.id())) {
        if (run.unwrittenFrom() <= known.unwrittenFrom()) {
          slowest.put(launch, new Slowest(run.id(), known.unwrittenFrom()));
          return Math.min(bound, run.unwrittenFrom());
        }
      }
    }
    long first = bound;
    for (GroupRun run : runs.ofLaunch(launch)) {
      if (run.unwrittenFrom() < first) {
        first = run.unwrittenFrom();
        slowest.put(launch, new Slowest(run.id(), first));
      }
    }
    return first;
  }

  @Override
  public long unopenedFrom(long launch, long bound) {
    return runs.ofLaunch(launch).stream()
        .mapToLong(GroupRun::unopenedFrom)
        .reduce(bound, Math::min);
  }
}
