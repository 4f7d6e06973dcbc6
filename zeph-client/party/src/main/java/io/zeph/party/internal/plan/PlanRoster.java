package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.Repeats;
import io.zeph.shared.internal.roster.RosterOwners;
import io.zeph.shared.internal.roster.Seats;
import java.time.Instant;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A plan's seats, with their owners and parties. Names and keys are what the entries claim: whoever
 * counts owners for a window asks which seats are {@linkplain #certified certified} then.
 */
public final class PlanRoster {
  private final Seats<CheckedSeat> seats;
  private final List<PublicKeys> parties;
  private final List<Bytes> partyIds;
  private final int[] partyOf;
  private final BitSet counted = new BitSet();
  private final BitSet occupied = new BitSet();
  private final RosterOwners owners;
  private final int countedOwners;
  private boolean repeatsStream;

  // Between these two instants, the certificates and delegations of all seats hold.
  private long allHoldFrom = Long.MIN_VALUE;
  private long allHoldUntil = Long.MAX_VALUE;

  public PlanRoster(Plan plan, Seats<CheckedSeat> seats) {
    this.seats = seats;
    partyOf = new int[seats.capacity()];
    int[] streamHashes = new int[seats.capacity()];
    int[] ownerHashes = new int[seats.capacity()];
    Map<PublicKeys, Integer> appearance = new LinkedHashMap<>();
    // Most seats share the object of their party's keys, which is quicker to find.
    IdentityHashMap<PublicKeys, Integer> known = new IdentityHashMap<>();
    Function<PublicKeys, Integer> number =
        party -> appearance.computeIfAbsent(party, unused -> appearance.size());
    seats.forEach(
        seat -> {
          partyOf[seat.index()] = known.computeIfAbsent(seat.party(), number);
          streamHashes[seat.index()] = seat.streamHash();
          ownerHashes[seat.index()] = seat.ownerHash();
          occupied.set(seat.index());
          counted.set(seat.index(), seat.counted());
          allHoldFrom = Math.max(allHoldFrom, seat.fromMillis());
          allHoldUntil = Math.min(allHoldUntil, seat.untilMillis());
        });

    // The order decides who adds a mask and who subtracts it. Plans of 0.1.0 go by first
    // appearance.
    Map<Bytes, PublicKeys> byId = plan.lineage() == null ? new LinkedHashMap<>() : new TreeMap<>();
    appearance.keySet().forEach(party -> byId.put(party.id(), party));
    parties = List.copyOf(byId.values());
    partyIds = List.copyOf(byId.keySet());
    int[] positions = new int[appearance.size()];
    for (int position = 0; position < parties.size(); position++) {
      positions[Objects.requireNonNull(appearance.get(parties.get(position)))] = position;
    }
    occupied.stream().forEach(seat -> partyOf[seat] = positions[partyOf[seat]]);

    owners =
        new RosterOwners(
            ownerHashes, index -> occupied.get(index) ? seats.get(index).owner() : null);
    countedOwners = owners.count(counted);
    Repeats.find(
        streamHashes,
        index -> occupied.get(index) ? seats.get(index).stream() : null,
        (seat, first) -> repeatsStream = true);
    if (parties.size() < appearance.size()) {
      throw new IllegalArgumentException("two parties of a roster have one id");
    }
  }

  public Seats<CheckedSeat> seats() {
    return seats;
  }

  /** Whether none of some seats is vacant, or beyond the roster. */
  public boolean hasAll(BitSet members) {
    return occupiedAmong(members).equals(members);
  }

  private BitSet occupiedAmong(BitSet members) {
    return both(members, occupied);
  }

  /** Those of some members that the roster counts towards the floor. */
  public BitSet countedAmong(BitSet members) {
    return both(members, counted);
  }

  /** Those of some members whose certificates and delegations hold now. */
  public BitSet certified(BitSet members, PartyContext context) {
    BitSet holding = new BitSet();
    if (context.trust().vouchesAt(Instant.ofEpochMilli(context.now()))) {
      Revocations revocations = context.trust().revocations();
      long now = context.now();
      if (allHoldFrom <= now && now <= allHoldUntil && revocations.lists().isEmpty()) {
        return occupiedAmong(members);
      }
      members.stream()
          .filter(member -> seats.get(member).holdsAt(now, revocations))
          .forEach(holding::set);
    }
    return holding;
  }

  public RosterOwners owners() {
    return owners;
  }

  public int countedOwners() {
    return countedOwners;
  }

  /** In an order that all of them share. */
  public List<PublicKeys> parties() {
    return parties;
  }

  public List<Bytes> partyIds() {
    return partyIds;
  }

  /** The position of a member's party among the {@link #parties}. */
  public int party(int member) {
    return partyOf[member];
  }

  /** The positions of some members' parties. */
  public BitSet partiesOf(BitSet members) {
    BitSet present = new BitSet();
    BitSet seated = occupiedAmong(members);
    for (int seat = seated.nextSetBit(0), found = 0;
        seat >= 0 && found < parties.size();
        seat = seated.nextSetBit(seat + 1)) {
      if (!present.get(partyOf[seat])) {
        present.set(partyOf[seat]);
        found++;
      }
    }
    return present;
  }

  public Bytes leaf(int member) {
    return seats.get(member).leaf(partyIds.get(partyOf[member]));
  }

  public boolean repeatsStream() {
    return repeatsStream;
  }

  boolean isVouchedForBy(Plan plan) {
    return seats.size() == plan.rosterSize()
        && seats.root(seat -> leaf(seat.index())).equals(plan.rosterRoot());
  }

  private static BitSet both(BitSet some, BitSet others) {
    BitSet both = (BitSet) some.clone();
    both.and(others);
    return both;
  }
}
