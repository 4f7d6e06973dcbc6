package io.zeph.server.internal.explain;

import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/** Finds the windows in which its members' gaps take a group below its floor. */
final class Shortfalls {
  /** Withheld windows, and the kind of gap that decides. */
  record Shortfall(Window time, Gap.Kind kind) {}

  private record Change(Candidate member, Gap.Kind kind, int step) {}

  /** Who is present if only the gaps up to one kind count. */
  private final class Attendance {
    private final Map<String, Integer> openGaps = new HashMap<>();
    private final Map<String, Integer> countedStreams = new HashMap<>();
    private int streams;
    private int vetoes;

    Attendance() {
      group.roster().forEach(member -> attend(member, 1));
    }

    void apply(Change change) {
      String stream = change.member().stream().id();
      int open = openGaps.merge(stream, change.step(), Integer::sum);
      if (open == 0 || open == change.step()) {
        attend(change.member(), -change.step());
      }

      if (group.choice().refusesWholeWindows()
          && (change.kind() == Gap.Kind.SPENT || change.kind() == Gap.Kind.BUDGET)) {
        vetoes += change.step();
      }
    }

    boolean suffices() {
      return vetoes == 0 && streams > 0 && countedStreams.size() >= group.floor();
    }

    private void attend(Candidate member, int step) {
      streams += step;
      if (member.demands().counted()) {
        countedStreams.merge(member.owner(), step, (a, b) -> a + b == 0 ? null : a + b);
      }
    }
  }

  private final Group group;

  private Shortfalls(Group group) {
    this.group = group;
  }

  /** In order, for a group that has a roster. */
  static List<Shortfall> of(Group group, Function<Candidate, List<Gap>> gaps) {
    NavigableMap<Long, List<Change>> changes = new TreeMap<>();
    for (Candidate member : group.roster()) {
      for (Gap gap : gaps.apply(member)) {
        changes
            .computeIfAbsent(gap.time().start(), unused -> new ArrayList<>())
            .add(new Change(member, gap.kind(), 1));
        changes
            .computeIfAbsent(gap.time().end(), unused -> new ArrayList<>())
            .add(new Change(member, gap.kind(), -1));
      }
    }
    return changes.isEmpty() ? List.of() : new Shortfalls(group).sweep(changes);
  }

  private List<Shortfall> sweep(NavigableMap<Long, List<Change>> changes) {
    NavigableMap<Gap.Kind, Attendance> levels = new TreeMap<>();
    changes.values().stream()
        .flatMap(List::stream)
        .forEach(change -> levels.computeIfAbsent(change.kind(), unused -> new Attendance()));
    List<Shortfall> found = new ArrayList<>();
    changes
        .headMap(changes.lastKey())
        .forEach(
            (at, some) -> {
              for (Change change : some) {
                levels.tailMap(change.kind()).values().forEach(level -> level.apply(change));
              }
              Window span = new Window(at, Objects.requireNonNull(changes.higherKey(at)));
              levels.entrySet().stream()
                  .filter(level -> !level.getValue().suffices())
                  .findFirst()
                  .ifPresent(level -> append(found, new Shortfall(span, level.getKey())));
            });
    return found;
  }

  private static void append(List<Shortfall> found, Shortfall next) {
    Shortfall last = found.isEmpty() ? null : found.get(found.size() - 1);
    if (last != null && last.kind() == next.kind() && last.time().end() == next.time().start()) {
      Window both = new Window(last.time().start(), next.time().end());
      found.set(found.size() - 1, new Shortfall(both, next.kind()));
    } else {
      found.add(next);
    }
  }
}
