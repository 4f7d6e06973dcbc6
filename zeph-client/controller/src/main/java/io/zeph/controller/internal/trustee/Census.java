package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.crypto.internal.identity.Identity;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the distinct certified owners that some dropouts leave, in time that grows with the
 * dropouts.
 */
final class Census {
  private final Context context;
  private final List<Cohort.Member> members;
  private final BitSet repeatedOwners = new BitSet();

  /** The certified members whose owner has no other stream here, and the others by owner. */
  private final BitSet sole = new BitSet();

  private final BitSet shared = new BitSet();
  private final Map<Integer, Integer> streamsByOwner = new HashMap<>();

  private int owners;
  private long takenAt;
  private long holdsUntil;

  Census(Context context, List<Cohort.Member> members) {
    this.context = context;
    this.members = members;
    BitSet seen = new BitSet();
    for (Cohort.Member member : members) {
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
      Cohort.Member member = members.get(index);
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
