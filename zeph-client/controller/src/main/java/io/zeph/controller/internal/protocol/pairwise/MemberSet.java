package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.crypto.internal.noise.EarlyShares;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.BitGivers;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A window's member set, as this host counts it. Only owners whose certificates hold right now
 * count towards the floor. The masking graph (who masks with whom) must be the same for all
 * controllers, whatever each knows of revocations. So it follows from the roster alone, and is
 * refused if it is too sparse for the owners who count.
 */
final class MemberSet {
  /** The distinct counted owners of some streams, and how many of them each controller holds. */
  private static final class CountedOwners {
    private final PlanRoster roster;
    private final BitSet owners = new BitSet();
    private final Set<Long> seen = new HashSet<>();
    private final int[] perController;

    CountedOwners(PlanRoster roster) {
      this.roster = roster;
      this.perController = new int[roster.controllers().size()];
    }

    /**
     * An owner with several controllers is counted at each, which can only make the graph denser.
     */
    void add(int member) {
      int owner = roster.owner(member);
      int controller = roster.controller(member);
      owners.set(owner);
      if (seen.add((long) owner * perController.length + controller)) {
        perController[controller]++;
      }
    }

    int graphBits(PairwisePlan plan) {
      int honest = owners.cardinality() - plan.plan().colluders();
      return honest < 2 ? 0 : plan.graphBits(GraphSize.fewestControllers(perController, honest));
    }
  }

  private final PairwisePlan plan;
  private final Window window;
  private final Bytes hash;
  private final long[] presentControllers;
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
    BitSet present = new BitSet();
    CountedOwners listed = new CountedOwners(roster);
    CountedOwners certified = new CountedOwners(roster);
    BitSet listedMembers = new BitSet();
    BitSet certifiedMembers = new BitSet();
    for (int member : members.get(0, roster.size()).stream().toArray()) {
      present.set(roster.controller(member));
      RosterEntry entry = roster.entry(member);
      if (entry.counted()) {
        listed.add(member);
        listedMembers.set(member);
        if (context.trusts(entry.certificate(), Role.OWNER)) {
          certified.add(member);
          certifiedMembers.set(member);
        }
      }
    }
    presentControllers = present.toLongArray();
    owners = certified.owners.cardinality();
    honestOwners = owners - plan.plan().colluders();
    graphBits = listed.graphBits(plan);
    // As with the graph, all must decide alike: one that alone sent its bits would show them.
    int floor = plan.plan().floor();
    withBits = new BitGivers(members, listedMembers, roster::owner, floor).among(provers);
    if (members.length() > roster.size()) {
      refusal = Refusal.INVALID_ROSTER;
    } else if (owners < floor
        || !(withBits.isEmpty()
            || new BitGivers(members, certifiedMembers, roster::owner, floor).canOpen(withBits))
        || (plan.plan().disclosure().noisy() && honestOwners < 1)) {
      refusal = Refusal.FLOOR_TOO_LOW;
    } else {
      refusal = graphBits > certified.graphBits(plan) ? Refusal.DELTA_TOO_LARGE : null;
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
        .addMasks(round, window.start(), graphBits, hash, presentControllers, values);
  }

  /** Adds one owner's independent share to each row. Tokens share the samplers. */
  synchronized void addNoiseShare(
      OutputMap map, Precomputations.@Nullable Precomputed precomputed, long[] values) {
    EarlyShares early = precomputed == null ? null : precomputed.noise();
    if (early != null && early.addTo(values, honestOwners)) {
      return;
    }
    if (samplers.isEmpty()) {
      samplers.addAll(NoiseSamplers.of(map, window, honestOwners, context.random()));
    }
    for (int row = 0; row < samplers.size(); row++) {
      values[row] += samplers.get(row).next();
    }
  }
}
