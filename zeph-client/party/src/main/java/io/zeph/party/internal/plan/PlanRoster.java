package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.RosterOwners;
import io.zeph.shared.internal.roster.Seats;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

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
  private final boolean repeatsStream;

  public PlanRoster(Plan plan, Seats<CheckedSeat> seats) {
    this.seats = seats;
    Map<PublicKeys, Bytes> ids = new LinkedHashMap<>();
    Set<String> streams = new HashSet<>(2 * seats.size());
    for (CheckedSeat seat : seats) {
      ids.computeIfAbsent(seat.party(), PublicKeys::id);
      streams.add(seat.stream());
      occupied.set(seat.index());
      counted.set(seat.index(), seat.counted());
    }
    // The order decides who adds a mask and who subtracts it. Plans of 0.1.0 go by first
    // appearance.
    parties =
        plan.lineage() == null
            ? List.copyOf(ids.keySet())
            : ids.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    partyIds = parties.stream().map(party -> Objects.requireNonNull(ids.get(party))).toList();
    Map<PublicKeys, Integer> numbers = new HashMap<>();
    parties.forEach(party -> numbers.put(party, numbers.size()));
    partyOf = new int[seats.capacity()];
    seats.forEach(
        seat -> partyOf[seat.index()] = Objects.requireNonNull(numbers.get(seat.party())));
    owners =
        new RosterOwners(
            seats.capacity(), index -> occupied.get(index) ? seats.get(index).owner() : null);
    countedOwners = owners.count(counted);
    repeatsStream = streams.size() < seats.size();
  }

  public Seats<CheckedSeat> seats() {
    return seats;
  }

  /** Whether none of some seats is vacant, or beyond the roster. */
  public boolean hasAll(BitSet members) {
    return occupiedAmong(members).equals(members);
  }

  public BitSet occupiedAmong(BitSet members) {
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
