package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.crypto.internal.noise.EarlyShares;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.BitGivers;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.roster.RosterOwners;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A window's member set, as this host counts it. Only owners whose certificates and delegations
 * hold right now count towards the floor. The masking graph (who masks with whom) must be the same
 * for all parties, whatever each knows of revocations. So it follows from the roster alone, and is
 * refused if it is too sparse for the owners who count.
 */
final class MemberSet {
  private final PairwisePlan plan;
  private final Window window;
  private final Bytes hash;
  private final long[] presentParties;
  private final BitSet withBits;
  private final int owners;
  private final int honestOwners;
  private final int graphBits;
  private final @Nullable Refusal refusal;
  private final PartyContext context;
  private final List<Noise.Sampler> samplers = new ArrayList<>();

  MemberSet(
      PairwisePlan plan,
      Window window,
      BitSet members,
      BitSet provers,
      Bytes hash,
      PartyContext context) {
    this.plan = plan;
    this.window = window;
    this.hash = hash;
    this.context = context;
    PlanRoster roster = plan.roster();

    BitSet listed = roster.countedAmong(members);
    BitSet certified = roster.certified(listed, context);
    presentParties = roster.partiesOf(members).toLongArray();
    owners = roster.owners().count(certified);
    honestOwners = owners - plan.plan().colluders();
    graphBits = graphBitsFor(listed);
    // As with the graph, all must decide alike: one that alone sent its bits would show them.
    int floor = plan.plan().floor();
    withBits = new BitGivers(members, listed, roster.owners(), floor).among(provers);
    if (!roster.hasAll(members)) {
      refusal = Refusal.INVALID_ROSTER;
    } else if (owners < floor
        || !(withBits.isEmpty()
            || new BitGivers(members, certified, roster.owners(), floor).canOpen(withBits))
        || (plan.plan().disclosure().noisy() && honestOwners < 1)) {
      refusal = Refusal.FLOOR_TOO_LOW;
    } else {
      refusal =
          !certified.equals(listed) && graphBits > graphBitsFor(certified)
              ? Refusal.DELTA_TOO_LARGE
              : null;
    }
  }

  @Nullable Refusal refusal() {
    return refusal;
  }

  int owners() {
    return owners;
  }

  /** Whether a member is one of the {@link BitGivers}. */
  boolean opensBitsOf(int member) {
    return withBits.get(member);
  }

  void addMasks(Participant participant, long[] values) {
    long round = plan.plan().disclosure().windows().round(window);
    plan.masker(participant)
        .addMasks(round, window.start(), graphBits, hash, presentParties, values);
  }

  /** Adds the independent shares of so many owners to each row. Tokens share the samplers. */
  synchronized void addNoiseShares(
      int shares, OutputMap map, Precomputations.@Nullable Precomputed precomputed, long[] values) {
    EarlyShares early = precomputed == null || shares != 1 ? null : precomputed.noise();
    if (early != null && early.addTo(values, honestOwners)) {
      return;
    }
    if (samplers.isEmpty()) {
      samplers.addAll(NoiseSamplers.of(map, window, honestOwners, context.random()));
    }
    for (int row = 0; row < samplers.size(); row++) {
      values[row] += samplers.get(row).next(shares);
    }
  }

  /**
   * The honest owners may all be with the largest parties. An owner with several parties is counted
   * at each, which can only make the graph denser.
   */
  private int graphBitsFor(BitSet counted) {
    PlanRoster roster = plan.roster();
    RosterOwners seatOwners = roster.owners();
    int[] ownersOfParty = new int[roster.parties().size()];
    Set<Long> seen = new HashSet<>();
    for (int member = counted.nextSetBit(0); member >= 0; member = counted.nextSetBit(member + 1)) {
      int party = roster.party(member);
      if (!seatOwners.hasOtherSeats(member)
          || seen.add((long) seatOwners.of(member) * ownersOfParty.length + party)) {
        ownersOfParty[party]++;
      }
    }
    int honest = seatOwners.count(counted) - plan.plan().colluders();
    return honest < 2 ? 0 : plan.graphBits(GraphSize.fewestControllers(ownersOfParty, honest));
  }
}
