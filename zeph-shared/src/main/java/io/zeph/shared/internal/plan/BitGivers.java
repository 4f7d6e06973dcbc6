package io.zeph.shared.internal.plan;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Decides whose {@link HolderBit}s are added up. Counts are opened for the whole set, so
 * subtracting the bits from them would reveal something about the members who give no bits. If
 * there are any such members, they must meet the floor too.
 */
public final class BitGivers {
  private final BitSet members;
  private final BitSet counted;
  private final IntFunction<?> ownerOf;
  private final int floor;

  /** Takes a set's members, and those of them who count towards its floor. */
  public BitGivers(BitSet members, BitSet counted, IntFunction<?> ownerOf, int floor) {
    this.members = members;
    this.counted = counted;
    this.ownerOf = ownerOf;
    this.floor = floor;
  }

  /**
   * The provers whose bits are added. The last ones are left out until the members without bits
   * meet the floor. Empty if the rest would be too few.
   */
  public BitSet among(BitSet provers) {
    BitSet givers = without(members, without(members, provers));
    if (!givers.isEmpty() && !givers.equals(members)) {
      Set<Object> others = ownersOf(without(members, givers));
      for (int member = counted.length() - 1;
          member >= 0 && others.size() < floor;
          member = counted.previousSetBit(member - 1)) {
        if (others.add(ownerOf.apply(member))) {
          givers.clear(member);
        }
      }
    }
    return canOpen(givers) ? givers : new BitSet();
  }

  /** Whether the total of these members' bits hides both them and the others. */
  public boolean canOpen(BitSet givers) {
    return ownersOf(givers).size() >= floor
        && (givers.equals(members) || ownersOf(without(members, givers)).size() >= floor);
  }

  private Set<Object> ownersOf(BitSet some) {
    Set<Object> owners = new HashSet<>();
    some.stream().filter(counted::get).forEach(member -> owners.add(ownerOf.apply(member)));
    return owners;
  }

  private static BitSet without(BitSet all, BitSet some) {
    BitSet rest = (BitSet) all.clone();
    rest.andNot(some);
    return rest;
  }
}
