package io.zeph.server.internal.planner;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Picks the largest set of a group's streams whose minimums can all be met. */
final class RosterSelection {
  private final BoundQuery query;
  private final Consumer<Refusal> leftOut;

  RosterSelection(BoundQuery query, Consumer<Refusal> leftOut) {
    this.query = query;
    this.leftOut = leftOut;
  }

  /**
   * A roster that can satisfy one owner satisfies all who ask for less, so the answer is a prefix
   * of the candidates in the order of their needs.
   */
  List<Candidate> pick(List<Candidate> candidates, boolean onePerOwner) {
    List<Candidate> admitted = admit(candidates, onePerOwner);
    Set<String> owners = new HashSet<>();
    Set<String> counted = new HashSet<>();
    int feasible = 0;
    for (int i = 0; i < admitted.size(); i++) {
      Candidate candidate = admitted.get(i);
      owners.add(candidate.owner());
      if (candidate.demands().counted()) {
        counted.add(candidate.owner());
      }
      if (counted.size() >= need(candidate) && owners.size() >= query.lowerBound()) {
        feasible = i + 1;
      }
    }
    admitted
        .subList(feasible, admitted.size())
        .forEach(each -> leftOut.accept(Refusal.FLOOR_TOO_LOW));
    return admitted.subList(0, feasible);
  }

  static int countedOwners(List<Candidate> roster) {
    return (int)
        roster.stream()
            .filter(candidate -> candidate.demands().counted())
            .map(Candidate::owner)
            .distinct()
            .count();
  }

  static int colluders(List<Candidate> roster, int countedOwners) {
    return roster.stream()
        .map(Candidate::demands)
        .filter(Demands::hidden)
        .mapToInt(demands -> demands.colludersAmong(countedOwners))
        .max()
        .orElse(0);
  }

  int floor(List<Candidate> roster, int colluders) {
    int floor = 0;
    for (Candidate candidate : roster) {
      if (isInPopulation(candidate)) {
        floor = Math.max(floor, Math.max(query.lowerBound(), candidate.demands().clients()));
        floor = Math.max(floor, colluders + Demands.LEAST_HONEST);
      }
    }
    return floor;
  }

  private List<Candidate> admit(List<Candidate> candidates, boolean onePerOwner) {
    List<Candidate> sorted = new ArrayList<>(candidates);
    sorted.sort(Comparator.comparingLong(this::need));
    List<Candidate> admitted = new ArrayList<>();
    Set<String> owners = new HashSet<>();
    for (Candidate candidate : sorted) {
      boolean known = owners.contains(candidate.owner());
      if (known && onePerOwner) {
        leftOut.accept(Refusal.ONE_STREAM_PER_OWNER);
      } else if ((!known && owners.size() >= query.upperBound())
          || admitted.size() >= Plan.MAX_ROSTER) {
        leftOut.accept(Refusal.ABOVE_UPPER_BOUND);
      } else {
        owners.add(candidate.owner());
        admitted.add(candidate);
      }
    }
    return admitted;
  }

  /** The counted owners that a roster with this candidate must have. */
  private long need(Candidate candidate) {
    long least = Math.max(Demands.LEAST_HONEST, query.lowerBound());
    return isInPopulation(candidate) ? Math.max(least, candidate.demands().leastRoster()) : 0;
  }

  /** Noise comes from counted owners, so a noisy query needs some whatever the policies say. */
  private boolean isInPopulation(Candidate candidate) {
    return candidate.demands().hidden() || query.disclosure().noisy();
  }
}
