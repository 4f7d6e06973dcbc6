package io.zeph.controller.internal.trustee.light;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.party.internal.runtime.PartyContext;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the distinct certified owners that some dropouts leave, in time that grows with the
 * dropouts.
 */
final class OwnerCount {
  private final PartyContext context;
  private final List<LightServerPlan.Member> members;
  private final BitSet repeatedOwners = new BitSet();

  /** The certified members whose owner has no other stream here, and the others by owner. */
  private final BitSet sole = new BitSet();

  private final BitSet shared = new BitSet();
  private final Map<Integer, Integer> streamsByOwner = new HashMap<>();

  private int owners;
  private long takenAt;
  private long holdsUntil;

  OwnerCount(PartyContext context, List<LightServerPlan.Member> members) {
    this.context = context;
    this.members = members;
    BitSet seen = new BitSet();
    for (LightServerPlan.Member member : members) {
      (seen.get(member.owner()) ? repeatedOwners : seen).set(member.owner());
    }
    take();
  }

  boolean repeatsOwner() {
    return !repeatedOwners.isEmpty();
  }

  /** After a revocation. */
  void expire() {
    holdsUntil = Long.MIN_VALUE;
  }

  int ownersWithout(BitSet dropouts) {
    if (context.now() >= holdsUntil || context.now() < takenAt) {
      take();
    }
    Map<Integer, Integer> lost = new HashMap<>();
    among(dropouts, shared).stream()
        .forEach(member -> lost.merge(members.get(member).owner(), 1, Integer::sum));
    long whollyLost =
        lost.entrySet().stream()
            .filter(each -> each.getValue().equals(streamsByOwner.get(each.getKey())))
            .count();
    return owners - among(dropouts, sole).cardinality() - (int) whollyLost;
  }

  private static BitSet among(BitSet dropouts, BitSet members) {
    BitSet both = members.get(0, dropouts.length());
    both.and(dropouts);
    return both;
  }

  private void take() {
    sole.clear();
    shared.clear();
    streamsByOwner.clear();
    takenAt = context.now();
    holdsUntil = Long.MAX_VALUE;
    for (int index = 0; index < members.size(); index++) {
      LightServerPlan.Member member = members.get(index);
      Identity claimed = member.certificate().identity();
      if (member.certificate().isCertified(context)) {
        holdsUntil = Math.min(holdsUntil, claimed.notAfter().toEpochMilli());
        boolean repeated = repeatedOwners.get(member.owner());
        (repeated ? shared : sole).set(index);
        if (repeated) {
          streamsByOwner.merge(member.owner(), 1, Integer::sum);
        }
      } else if (claimed.notBefore().toEpochMilli() > takenAt) {
        holdsUntil = Math.min(holdsUntil, claimed.notBefore().toEpochMilli());
      }
    }
    owners = sole.cardinality() + streamsByOwner.size();
  }
}
