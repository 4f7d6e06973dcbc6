package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A plan's streams, with owners and controllers numbered in order of first appearance. It takes
 * names and keys from the certificates unchecked. Whoever counts owners for a window verifies them
 * then.
 */
public final class PlanRoster {
  private final List<RosterEntry> entries;
  private final List<String> ownerNames = new ArrayList<>();
  private final List<PublicKeys> controllers = new ArrayList<>();
  private final List<Bytes> controllerIds = new ArrayList<>();
  private final List<Bytes> leaves = new ArrayList<>();
  private final int[] ownerOf;
  private final int[] controllerOf;
  private final BitSet countedOwners = new BitSet();
  private final BitSet repeatedOwners = new BitSet();
  private final boolean repeatsStream;
  private final Bytes root;

  public PlanRoster(List<RosterEntry> entries, List<Identity> claims) {
    this.entries = List.copyOf(entries);
    ownerOf = new int[entries.size()];
    controllerOf = new int[entries.size()];
    Map<String, Integer> ownerNumbers = new HashMap<>();
    Map<PublicKeys, Integer> controllerNumbers = new HashMap<>();

    for (int member = 0; member < entries.size(); member++) {
      RosterEntry entry = entries.get(member);
      Identity claimed = claims.get(member);
      if (ownerNumbers.putIfAbsent(claimed.name(), ownerNames.size()) == null) {
        ownerOf[member] = ownerNames.size();
        ownerNames.add(claimed.name());
      } else {
        ownerOf[member] = Objects.requireNonNull(ownerNumbers.get(claimed.name()));
        repeatedOwners.set(ownerOf[member]);
      }
      if (controllerNumbers.putIfAbsent(claimed.keys(), controllers.size()) == null) {
        controllers.add(claimed.keys());
        controllerIds.add(claimed.keys().id());
      }
      controllerOf[member] = Objects.requireNonNull(controllerNumbers.get(claimed.keys()));
      if (entry.counted()) {
        countedOwners.set(ownerOf[member]);
      }
      leaves.add(entry.leaf(claimed.name(), controllerId(member)));
    }
    root = Hashes.merkleRoot(leaves);
    repeatsStream = entries.stream().map(RosterEntry::stream).distinct().count() < entries.size();
  }

  public int size() {
    return entries.size();
  }

  public RosterEntry entry(int member) {
    return entries.get(member);
  }

  public int owner(int member) {
    return ownerOf[member];
  }

  public int controller(int member) {
    return controllerOf[member];
  }

  public List<PublicKeys> controllers() {
    return controllers;
  }

  public String ownerName(int member) {
    return ownerNames.get(ownerOf[member]);
  }

  public Bytes controllerId(int member) {
    return controllerIds.get(controllerOf[member]);
  }

  public Bytes leaf(int member) {
    return leaves.get(member);
  }

  public int countedOwners() {
    return countedOwners.cardinality();
  }

  public boolean ownerHasOtherStreams(int member) {
    return repeatedOwners.get(ownerOf[member]);
  }

  public boolean repeatsStream() {
    return repeatsStream;
  }

  Bytes root() {
    return root;
  }
}
