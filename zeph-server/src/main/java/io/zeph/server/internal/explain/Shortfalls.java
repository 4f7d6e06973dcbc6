package io.zeph.server.internal.explain;

import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Finds the windows in which so many streams have a {@link Gap} that a group has too few owners.
 */
final class Shortfalls {
  /** What keeping a gap costs in units of a {@link WorkLimit}. */
  private static final int UNITS_PER_GAP = 20;

  /** Withheld windows, and the kind of gap that decides. */
  record Shortfall(Window time, Gap.Kind kind) {}

  /** Streams with equal gaps are followed together, as a cohort that has a number. */
  private record Change(int cohort, Gap.Kind kind, int step) {}

  /** The counted owners whose streams are in the same cohorts. Equal only to itself. */
  private static final class Owners {
    int count;
  }

  /** Who is present if only the gaps up to one kind count. */
  private final class Attendance {
    private final int[] openGaps = new int[ownersByCohort.size()];
    private final Map<Owners, Integer> presentCohorts = new HashMap<>();
    private int cohorts;
    private int countedOwners;
    private int vetoes;

    Attendance() {
      for (int cohort = 0; cohort < openGaps.length; cohort++) {
        attend(cohort, 1);
      }
    }

    void apply(Change change) {
      openGaps[change.cohort()] += change.step();
      int open = openGaps[change.cohort()];
      if (open == 0 || open == change.step()) {
        attend(change.cohort(), -change.step());
      }
      if (group.choice().refusesWholeWindows() && change.kind().isOfLedger()) {
        vetoes += change.step();
      }
    }

    boolean suffices() {
      return vetoes == 0 && cohorts > 0 && countedOwners >= group.floor();
    }

    private void attend(int cohort, int step) {
      cohorts += step;
      work.spend(ownersByCohort.get(cohort).size());
      for (Owners owners : ownersByCohort.get(cohort)) {
        int present = presentCohorts.merge(owners, step, Integer::sum);
        if (present == 0 || present == step) {
          countedOwners += step * owners.count;
        }
      }
    }
  }

  private final Group group;
  private final WorkLimit work;
  private final List<List<Owners>> ownersByCohort = new ArrayList<>();
  private final NavigableMap<Long, List<Change>> changes = new TreeMap<>();

  private Shortfalls(Group group, Function<Candidate, List<Gap>> gaps, WorkLimit work) {
    this.group = group;
    this.work = work;
    Map<List<Gap>, Integer> cohorts = new HashMap<>();
    Map<String, Set<Integer>> cohortsByOwner = new HashMap<>();
    for (Candidate member : group.roster()) {
      int cohort = cohorts.computeIfAbsent(gaps.apply(member), this::addCohort);
      if (member.demands().counted()) {
        cohortsByOwner.computeIfAbsent(member.owner(), unused -> new HashSet<>(2)).add(cohort);
      }
    }
    Map<Set<Integer>, Owners> alike = new HashMap<>();
    cohortsByOwner.values().forEach(own -> alike.computeIfAbsent(own, this::addOwners).count++);
  }

  /** In order, for a group that has a roster. */
  static List<Shortfall> of(Group group, Function<Candidate, List<Gap>> gaps, WorkLimit work) {
    Shortfalls shortfalls = new Shortfalls(group, gaps, work);
    return shortfalls.changes.isEmpty() ? List.of() : shortfalls.sweep();
  }

  private int addCohort(List<Gap> gaps) {
    work.spend((long) UNITS_PER_GAP * gaps.size());
    int cohort = ownersByCohort.size();
    ownersByCohort.add(new ArrayList<>());
    for (Gap gap : gaps) {
      changesAt(gap.time().start()).add(new Change(cohort, gap.kind(), 1));
      changesAt(gap.time().end()).add(new Change(cohort, gap.kind(), -1));
    }
    return cohort;
  }

  private Owners addOwners(Set<Integer> cohorts) {
    Owners owners = new Owners();
    cohorts.forEach(cohort -> ownersByCohort.get(cohort).add(owners));
    return owners;
  }

  private List<Change> changesAt(long millis) {
    return changes.computeIfAbsent(millis, unused -> new ArrayList<>());
  }

  private List<Shortfall> sweep() {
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
