package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.CellThreshold;
import io.zeph.query.internal.result.Release;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.plan.BitGivers;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Disclosure;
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
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The members of a roster whose readings go into one window's total, as their flags say. */
public final class WindowSet {
  private final LivePlan plan;
  private final MemberFlags flags;
  private final BitSet members = new BitSet();
  private final BitSet provers = new BitSet();
  private final Set<Integer> shards = new TreeSet<>();
  private final Set<Bytes> parties = new HashSet<>();
  private final int countedOwners;

  WindowSet(LivePlan plan, MemberFlags flags, Partitions partitions) {
    this.plan = plan;
    this.flags = flags;
    for (PlanMember member : plan.members()) {
      if (flags.isInSet(member.index())) {
        members.set(member.index());
        provers.set(member.index(), flags.isProving(member.index()));
        if (shards.size() < plan.shards().size()) {
          shards.add(partitions.ofStream(member.stream()));
        }
        if (parties.size() < plan.parties().size()) {
          parties.add(member.party());
        }
      }
    }
    countedOwners = plan.seatOwners().count(plan.countedAmong(members));
  }

  boolean meetsFloor() {
    return plan.hasEnough(members);
  }

  /**
   * Why the set is below the floor. A cause, such as a spent budget, is named only if the floor
   * would have been met without it and the causes that come before it.
   *
   * @param leftOut what can still come of a stream that is not in the set
   * @param sawIdleStream whether some stream has said that it had no readings
   */
  Withheld shortfall(IntFunction<LateStreams.State> leftOut, boolean sawIdleStream) {
    IntPredicate unanswered =
        member ->
            (flags.has(member, MemberFlags.COMPLETE)
                    ? !leftOut.apply(member).isFinal()
                    : leftOut.apply(member) == LateStreams.State.POSTPONED)
                && !flags.isUncertified(member)
                && !flags.hasOtherZoneData(member)
                && !flags.wasRefusedUpTo(member, MemberFlags.RESTORED);
    if (isMetWith(unanswered)) {
      return Withheld.CONTROLLERS_MISSING;
    }
    IntPredicate absent =
        unanswered.or(member -> !flags.has(member, MemberFlags.COMPLETE | MemberFlags.EXCLUDED));
    return refusalBehind(unanswered)
        .or(() -> Optional.of(Withheld.RECORDS_MISSING).filter(unused -> isMetWith(absent)))
        .or(() -> refusalBehind(absent))
        .orElseGet(() -> forTooFew(sawIdleStream));
  }

  private Optional<Withheld> refusalBehind(IntPredicate also) {
    if (isMetWith(also.or(member -> flags.wasRefusedUpTo(member, MemberFlags.OUT_OF_BUDGET)))) {
      return Optional.of(Withheld.BUDGET_EXHAUSTED);
    }
    if (isMetWith(also.or(member -> flags.wasRefusedUpTo(member, MemberFlags.ALREADY_SPENT)))) {
      return Optional.of(Withheld.INTERVAL_SPENT);
    }
    IntPredicate refused = also.or(member -> flags.wasRefusedUpTo(member, MemberFlags.RESTORED));
    if (isMetWith(refused)) {
      return Optional.of(Withheld.BEFORE_RESTORE);
    }
    IntPredicate uncertified = refused.or(flags::isUncertified);
    if (isMetWith(uncertified)) {
      return Optional.of(Withheld.CERTIFICATES_INVALID);
    }
    return Optional.of(Withheld.TIME_ZONE_DIFFERS)
        .filter(unused -> isMetWith(uncertified.or(flags::hasOtherZoneData)));
  }

  private Withheld forTooFew(boolean sawIdleStream) {
    if (plan.disclosure().scope() == Disclosure.Scope.POPULATION
        || !flags.has(0, MemberFlags.EXCLUDED)) {
      return Withheld.POPULATION_BELOW_MINIMUM;
    }
    return sawIdleStream ? Withheld.NO_READINGS : Withheld.RECORDS_MISSING;
  }

  private boolean isMetWith(IntPredicate also) {
    return plan.hasEnough(also.or(members::get));
  }

  /** A bit set of seats. */
  public Bytes bits() {
    return Bytes.of(members.toByteArray());
  }

  /** The members that can give holder bits. */
  public Bytes provers() {
    return Bytes.of(provers.toByteArray());
  }

  /**
   * The members whose holder bits stay closed, given those who proved their counts. See {@link
   * BitGivers}.
   */
  public BitSet withoutBits(BitSet proving) {

    BitSet others = (BitSet) members.clone();
    others.andNot(
        new BitGivers(members, plan.countedAmong(members), plan.seatOwners(), plan.plan().floor())
            .among(proving));
    return others;
  }

  public boolean isProver(int member) {
    return provers.get(member);
  }

  public boolean contains(int member) {
    return members.get(member);
  }

  int owners() {
    return plan.seatOwners().count(members);
  }

  public int countedOwners() {
    return countedOwners;
  }

  Set<Integer> shards() {
    return shards;
  }

  Set<Bytes> parties() {
    return parties;
  }

  Release release(Window window, Words output, NoiseShares noise) {
    return new Release(
        output.array(),
        owners(),
        noise.added(),
        noise.perDraw(),
        plan.plan().distortions(),
        threshold(window));
  }

  /**
   * Null if no value can be suppressed. A plan of release 0.1.0 states no threshold, so it gets one
   * from its floor.
   */
  private @Nullable CellThreshold threshold(Window window) {
    CellWords words = plan.plan().cells();
    int holders =
        words == null ? Math.min(CellWords.THRESHOLD, plan.plan().floor()) : words.threshold();
    if (holders < 1 || plan.query().projection().cells().bits().isEmpty()) {
      return null;
    }
    // Most owners have one stream, and need no grouping.
    List<CellThreshold.Holder> owners = new ArrayList<>();
    Map<String, List<PlanMember>> byOwner = new HashMap<>();
    int publicStreams = 0;
    for (PlanMember member : plan.members()) {
      if (contains(member.index())) {
        if (plan.seatOwners().hasOtherSeats(member.index())) {
          byOwner.computeIfAbsent(member.owner(), unused -> new ArrayList<>()).add(member);
        } else {
          owners.add(new CellThreshold.Holder(member.counted() ? 1 : 0, member.hides() ? 1 : 0));
        }
        publicStreams += member.counted() ? 0 : 1;
      }
    }
    byOwner.values().forEach(own -> owners.add(holder(own)));
    return CellThreshold.of(
        holders,
        owners,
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
}
