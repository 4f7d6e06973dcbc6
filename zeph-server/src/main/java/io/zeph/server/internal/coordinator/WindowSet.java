package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Release;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.plan.BitGivers;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The set of a window, as it follows from the seats' flags. */
final class WindowSet {
  private final LivePlan plan;
  private final MemberFlags flags;
  private final BitSet seats = new BitSet();
  private final BitSet provers = new BitSet();
  private final Set<Integer> shards = new TreeSet<>();
  private final Set<Bytes> controllers = new HashSet<>();
  private final Population population;

  private record Population(int owners, int counted) {}

  WindowSet(LivePlan plan, MemberFlags flags, Partitions partitions) {
    this.plan = plan;
    this.flags = flags;
    for (PlanMember seat : plan.seats()) {
      if (flags.isMember(seat.index())) {
        seats.set(seat.index());
        provers.set(seat.index(), flags.isProving(seat.index()));
        shards.add(partitions.ofStream(seat.stream()));
        controllers.add(seat.controller());
      }
    }
    population = withRefused(0);
  }

  /**
   * Why the set gives no row, if it does not. A spent budget or interval, or a restore, is named
   * where it decided.
   */
  Optional<Withheld> shortfall() {
    if (suffices(population)) {
      // A row that cannot be written is found out while it has cost nothing, or the least.
      int parties = plan.hasTrustees() ? plan.trusteeIds().size() : controllers.size();
      boolean fits = plan.plan().recipient() == null || plan.generation().sealedRowFits(parties);
      return fits ? Optional.empty() : Optional.of(Withheld.RESULT_TOO_LARGE);
    }
    if (suffices(withRefused(MemberFlags.OUT_OF_BUDGET))) {
      return Optional.of(Withheld.BUDGET_EXHAUSTED);
    }
    if (suffices(withRefused(MemberFlags.ALREADY_SPENT))) {
      return Optional.of(Withheld.INTERVAL_SPENT);
    }
    if (suffices(withRefused(MemberFlags.RESTORED))) {
      return Optional.of(Withheld.BEFORE_RESTORE);
    }
    return Optional.of(
        suffices(
                with(
                    seat ->
                        flags.isUncertified(seat)
                            || flags.wasRefusedUpTo(seat, MemberFlags.RESTORED)))
            ? Withheld.CERTIFICATES_INVALID
            : Withheld.POPULATION_BELOW_MINIMUM);
  }

  Bytes set() {
    return Bytes.of(seats.toByteArray());
  }

  /** The members that can give holder bits. */
  Bytes provers() {
    return Bytes.of(provers.toByteArray());
  }

  /** The members who are no {@link BitGivers}, if these ones have proved their counts. */
  BitSet withoutBits(BitSet proving) {
    BitSet counted = new BitSet();
    seats.stream().filter(seat -> plan.seat(seat).counted()).forEach(counted::set);
    BitSet others = (BitSet) seats.clone();
    others.andNot(
        new BitGivers(seats, counted, seat -> plan.seat(seat).owner(), plan.plan().floor())
            .among(proving));
    return others;
  }

  boolean isProver(int seat) {
    return provers.get(seat);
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

  Release release(Window window, Words output) {
    // Each trustee adds a whole draw.
    int shares =
        plan.hasTrustees()
            ? plan.plan().protocol().wholeDraws(plan.trusteeIds().size())
            : population.counted();
    int honest = plan.hasTrustees() ? 1 : shares - plan.plan().colluders();
    return new Release(
        output.array(),
        population.owners(),
        shares,
        honest,
        plan.plan().distortions(),
        threshold(window));
  }

  /** Null if nothing can be suppressed. A plan of 0.1.0 has only its floor to go by. */
  private @Nullable CellThreshold threshold(Window window) {
    CellWords words = plan.plan().cells();
    int holders =
        words == null ? Math.min(CellWords.THRESHOLD, plan.plan().floor()) : words.threshold();
    if (holders < 1 || plan.query().projection().cells().bits().isEmpty()) {
      return null;
    }
    Map<String, List<PlanMember>> byOwner = new HashMap<>();
    int publicStreams = 0;
    for (PlanMember seat : plan.seats()) {
      if (contains(seat.index())) {
        byOwner.computeIfAbsent(seat.owner(), unused -> new ArrayList<>(1)).add(seat);
        publicStreams += seat.counted() ? 0 : 1;
      }
    }
    return CellThreshold.of(
        holders,
        byOwner.values().stream().map(WindowSet::holder).toList(),
        publicStreams,
        Sensitivity.events(plan.disclosure(), window.length())
            .min(BigInteger.valueOf(Long.MAX_VALUE))
            .longValue());
  }

  private static CellThreshold.Holder holder(List<PlanMember> own) {
    return new CellThreshold.Holder(
        (int) own.stream().filter(PlanMember::counted).count(),
        (int) own.stream().filter(PlanMember::hides).count());
  }

  private boolean suffices(Population candidate) {
    return candidate.counted() >= plan.plan().floor()
        && candidate.owners() >= Math.max(1, plan.query().lowerBound());
  }

  private Population withRefused(int cause) {
    return with(seat -> flags.wasRefusedUpTo(seat, cause));
  }

  private Population with(IntPredicate also) {
    Set<String> owners = new HashSet<>();
    Set<String> counted = new HashSet<>();
    for (PlanMember seat : plan.seats()) {
      if (seats.get(seat.index()) || also.test(seat.index())) {
        owners.add(seat.owner());
        if (seat.counted()) {
          counted.add(seat.owner());
        }
      }
    }
    return new Population(owners.size(), counted.size());
  }
}
