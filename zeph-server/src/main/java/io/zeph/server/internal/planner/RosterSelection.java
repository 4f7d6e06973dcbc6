package io.zeph.server.internal.planner;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.roster.RosterOwners;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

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
    List<Candidate> admitted = withoutExposed(admit(candidates, onePerOwner));
    RosterOwners numbers = ownersOf(admitted);
    OwnerSet owners = new OwnerSet(numbers);
    OwnerSet counted = new OwnerSet(numbers);
    int feasible = 0;
    for (int i = 0; i < admitted.size(); i++) {
      Candidate candidate = admitted.get(i);
      owners.add(i);
      if (candidate.demands().counted()) {
        counted.add(i);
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

  /**
   * Streams with two options give their own totals too, which can be subtracted. So an owner
   * without a budget joins them only if its minimum is met without them.
   */
  private List<Candidate> withoutExposed(List<Candidate> admitted) {
    if (!query.disclosure().noisy()) {
      return admitted;
    }
    Set<String> contested = new HashSet<>();
    Set<String> withoutBudget = new HashSet<>();
    for (Candidate each : admitted) {
      contested.addAll(each.demands().twoOptions());
      if (each.demands().hidden()) {
        withoutBudget.addAll(each.demands().exclusive());
      }
    }
    contested.retainAll(withoutBudget);
    if (contested.isEmpty()) {
      return admitted;
    }
    List<Candidate> others =
        admitted.stream()
            .filter(each -> Collections.disjoint(each.demands().twoOptions(), contested))
            .toList();
    Set<String> safe =
        new RosterSelection(query, refusal -> {})
            .pick(others, false).stream()
                .map(each -> each.stream().id())
                .collect(Collectors.toSet());
    List<Candidate> kept = new ArrayList<>();
    for (Candidate each : admitted) {
      if (each.demands().hidden()
          && !Collections.disjoint(each.demands().exclusive(), contested)
          && !safe.contains(each.stream().id())) {
        leftOut.accept(Refusal.FLOOR_TOO_LOW);
      } else {
        kept.add(each);
      }
    }
    return kept;
  }

  static int countedOwners(List<Candidate> roster) {
    OwnerSet counted = new OwnerSet(ownersOf(roster));
    for (int i = 0; i < roster.size(); i++) {
      if (roster.get(i).demands().counted()) {
        counted.add(i);
      }
    }
    return counted.size();
  }

  private static RosterOwners ownersOf(List<Candidate> candidates) {
    return new RosterOwners(candidates.size(), at -> candidates.get(at).owner());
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
    OwnerSet owners = new OwnerSet(ownersOf(sorted));
    for (int i = 0; i < sorted.size(); i++) {
      boolean known = owners.contains(i);
      if (known && onePerOwner) {
        leftOut.accept(Refusal.ONE_STREAM_PER_OWNER);
      } else if ((!known && owners.size() >= query.upperBound())
          || admitted.size() >= Plan.MAX_ROSTER) {
        leftOut.accept(Refusal.ABOVE_UPPER_BOUND);
      } else {
        owners.add(i);
        admitted.add(sorted.get(i));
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

  /** Some owners of a list of candidates, which it takes by their positions. */
  private static final class OwnerSet {
    private final RosterOwners numbers;
    private final BitSet members = new BitSet();
    private int size;

    OwnerSet(RosterOwners numbers) {
      this.numbers = numbers;
    }

    boolean contains(int position) {
      return members.get(numbers.of(position));
    }

    void add(int position) {
      size += contains(position) ? 0 : 1;
      members.set(numbers.of(position));
    }

    int size() {
      return size;
    }
  }
}
