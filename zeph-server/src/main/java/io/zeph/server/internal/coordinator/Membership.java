package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Seat;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.recipient.SealedRow;
import io.zeph.server.internal.result.Release;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.wire.Words;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The set of a window, as it follows from the seats' flags. */
final class Membership {
  private final LivePlan plan;
  private final SeatFlags flags;
  private final BitSet seats = new BitSet();
  private final Set<Integer> shards = new TreeSet<>();
  private final Set<Bytes> controllers = new HashSet<>();
  private final Population population;

  private record Population(int owners, int counted) {}

  Membership(LivePlan plan, SeatFlags flags, Partitions partitions) {
    this.plan = plan;
    this.flags = flags;
    for (Seat seat : plan.seats()) {
      if (flags.isMember(seat.index())) {
        seats.set(seat.index());
        shards.add(partitions.ofStream(seat.stream()));
        controllers.add(seat.controller());
      }
    }
    population = withRefused(0);
  }

  /**
   * Why the set gives no row, if it does not. A spent budget or interval is named where it decided.
   */
  Optional<Withheld> shortfall() {
    if (suffices(population)) {
      // A row that cannot be written is found out while it has cost nothing, or the least.
      int parties = plan.hasTrustees() ? plan.trusteeIds().size() : controllers.size();
      boolean fits = plan.plan().recipient() == null || SealedRow.fits(plan.generation(), parties);
      return fits ? Optional.empty() : Optional.of(Withheld.RESULT_TOO_LARGE);
    }
    if (suffices(withRefused(SeatFlags.OUT_OF_BUDGET))) {
      return Optional.of(Withheld.BUDGET_EXHAUSTED);
    }
    return Optional.of(
        suffices(withRefused(SeatFlags.OUT_OF_BUDGET | SeatFlags.ALREADY_SPENT))
            ? Withheld.INTERVAL_SPENT
            : Withheld.POPULATION_BELOW_MINIMUM);
  }

  Bytes set() {
    return Bytes.of(seats.toByteArray());
  }

  boolean contains(int seat) {
    return seats.get(seat);
  }

  Set<Integer> shards() {
    return shards;
  }

  Set<Bytes> controllers() {
    return controllers;
  }

  Release release(Words output) {
    // Each trustee adds a whole draw.
    int shares =
        plan.hasTrustees()
            ? plan.plan().protocol().wholeDraws(plan.trusteeIds().size())
            : population.counted();
    int honest = plan.hasTrustees() ? 1 : shares - plan.plan().colluders();
    return new Release(
        output.array(), population.owners(), shares, honest, plan.plan().distortions());
  }

  private boolean suffices(Population candidate) {
    return candidate.counted() >= plan.plan().floor()
        && candidate.owners() >= Math.max(1, plan.query().lowerBound());
  }

  private Population withRefused(int refusals) {
    Set<String> owners = new HashSet<>();
    Set<String> counted = new HashSet<>();
    for (Seat seat : plan.seats()) {
      if (seats.get(seat.index()) || flags.has(seat.index(), refusals)) {
        owners.add(seat.owner());
        if (seat.counted()) {
          counted.add(seat.owner());
        }
      }
    }
    return new Population(owners.size(), counted.size());
  }
}
