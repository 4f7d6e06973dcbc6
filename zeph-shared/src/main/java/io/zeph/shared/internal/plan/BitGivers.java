package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.roster.RosterOwners;
import java.util.BitSet;

/**
 * Decides whose {@link HolderBit}s are added up. Counts are opened for the whole set, so
 * subtracting the bits from them would reveal something about the members who give no bits. If
 * there are any such members, they must meet the floor too.
 */
public final class BitGivers {
  private final BitSet members;
  private final BitSet counted;
  private final RosterOwners owners;
  private final int floor;

  /** Takes a set's members, and those of them who count towards its floor. */
  public BitGivers(BitSet members, BitSet counted, RosterOwners owners, int floor) {
    this.members = members;
    this.counted = counted;
    this.owners = owners;
    this.floor = floor;
  }

  /**
   * The provers whose bits are added. The last ones are left out until the members without bits
   * meet the floor. Empty if the rest would be too few.
   */
  public BitSet among(BitSet provers) {
    BitSet givers = without(members, without(members, provers));
    if (!givers.isEmpty() && !givers.equals(members)) {
      BitSet others = ownersOf(without(members, givers));
      int lacking = floor - others.cardinality();
      for (int member = counted.length() - 1;
          member >= 0 && lacking > 0;
          member = counted.previousSetBit(member - 1)) {
        if (!others.get(owners.of(member))) {
          others.set(owners.of(member));
          lacking--;
          givers.clear(member);
        }
      }
    }
    return canOpen(givers) ? givers : new BitSet();
  }

  /** Whether the total of these members' bits hides both them and the others. */
  public boolean canOpen(BitSet givers) {
    return ownersOf(givers).cardinality() >= floor
        && (givers.equals(members) || ownersOf(without(members, givers)).cardinality() >= floor);
  }

  private BitSet ownersOf(BitSet some) {
    BitSet counting = (BitSet) some.clone();
    counting.and(counted);
    return owners.among(counting);
  }

  private static BitSet without(BitSet all, BitSet some) {
    BitSet rest = (BitSet) all.clone();
    rest.andNot(some);
    return rest;
  }
}
