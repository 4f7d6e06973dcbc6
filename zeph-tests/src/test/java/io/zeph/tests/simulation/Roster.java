package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A plan's entries by seat, with its Merkle root. It shares no code with the product's rosters.
 *
 * @param capacity how many seats there are, vacant ones too
 */
record Roster(NavigableMap<Integer, RosterEntry> seats, int capacity) {
  static final Roster EMPTY = of(List.of());

  static Roster of(List<RosterEntry> entries) {
    NavigableMap<Integer, RosterEntry> seats = new TreeMap<>();
    entries.forEach(entry -> seats.put(seats.size(), entry));
    return new Roster(seats, entries.size());
  }

  static Bytes partyOf(RosterEntry entry) {
    return keysOfParty(entry).id();
  }

  static PublicKeys keysOfParty(RosterEntry entry) {
    return entry.delegation() == null
        ? Trust.parseUnverified(entry.certificate()).keys()
        : entry.delegation().party();
  }

  /** Null for a vacant seat. */
  RosterEntry get(int seat) {
    return seats.get(seat);
  }

  List<RosterEntry> entries() {
    return List.copyOf(seats.values());
  }

  BitSet occupied() {
    BitSet occupied = new BitSet();
    seats.keySet().forEach(occupied::set);
    return occupied;
  }

  Roster with(int newCapacity, Collection<Integer> exits, Map<Integer, RosterEntry> joins) {
    NavigableMap<Integer, RosterEntry> next = new TreeMap<>(seats.headMap(newCapacity, false));
    exits.forEach(next::remove);
    next.putAll(joins);
    return new Roster(next, newCapacity);
  }

  Bytes root() {
    return Hashes.merkleRoot(IntStream.range(0, capacity).mapToObj(this::leaf).toList());
  }

  Bytes leaf(int seat) {
    RosterEntry entry = seats.get(seat);
    if (entry == null) {
      return Hashes.sha256("zeph/v1/vacant-seat");
    }
    Identity owner = Trust.parseUnverified(entry.certificate());
    Bytes own =
        Hashes.sha256(
            "zeph/v1/roster-leaf",
            Bytes.utf8(entry.stream()).toArray(),
            Bytes.utf8(owner.name()).toArray(),
            owner.keys().id().toArray(),
            new byte[] {(byte) (entry.counted() ? 1 : 0)},
            entry.device() == null
                ? new byte[0]
                : entry.device().name(owner.name(), entry.stream()));
    return entry.delegation() == null
        ? own
        : Hashes.sha256("zeph/v1/delegated-leaf", own.toArray(), partyOf(entry).toArray());
  }
}
