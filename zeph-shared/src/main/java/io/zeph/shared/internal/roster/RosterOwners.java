package io.zeph.shared.internal.roster;

import java.util.BitSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Which seats of a roster have the same owner. Floors count owners, not streams. */
public final class RosterOwners {

  /** The seats whose owners have another one too. */
  private final BitSet shared = new BitSet();

  /** For each of those, its owner's first seat. Empty if there is none. */
  private int[] firstSeat = new int[0];

  /** Takes what tells each seat's owner from the others, and null for a vacant seat. */
  public RosterOwners(int seats, IntFunction<@Nullable Object> ownerOf) {
    this(Repeats.hashesOf(seats, ownerOf), ownerOf);
  }

  /** The same, for a caller that has a hash of each seat's owner at hand. */
  public RosterOwners(int[] hashes, IntFunction<@Nullable Object> ownerOf) {
    Repeats.find(
        hashes,
        ownerOf,
        (seat, first) -> {
          firstSeat = firstSeat.length == 0 ? new int[hashes.length] : firstSeat;
          firstSeat[first] = first;
          firstSeat[seat] = first;
          shared.set(first);
          shared.set(seat);
        });
  }

  /** A number that stands for a seat's owner. */
  public int of(int seat) {
    return shared.get(seat) ? firstSeat[seat] : seat;
  }

  public boolean hasOtherSeats(int seat) {
    return shared.get(seat);
  }

  /** The numbers of some seats' owners. */
  public BitSet among(BitSet seats) {
    BitSet owners = (BitSet) seats.clone();
    owners.andNot(shared);
    shared.stream().filter(seats::get).forEach(seat -> owners.set(firstSeat[seat]));
    return owners;
  }

  public int count(BitSet seats) {
    return among(seats).cardinality();
  }
}
