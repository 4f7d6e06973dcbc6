package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a shard remembers of one open window, so as to read less from its stores. All of it may be
 * missing, as after a restart.
 */
final class AggregateCache {
  /** Walks that have taken every record of their streams so far, by member. */
  private final Map<Integer, ChainWalk> walks = new HashMap<>();

  private final BitSet summedMembers = new BitSet();
  private Words sum = Words.EMPTY;

  @Nullable ChainWalk takeWalk(int member) {
    return walks.remove(member);
  }

  void keepWalk(int member, ChainWalk walk) {
    walks.put(member, walk);
  }

  void addComplete(int member, Words memberSum) {
    summedMembers.set(member);
    if (sum.length() == 0) {
      sum = Words.wrap(new long[memberSum.length()]);
    }
    memberSum.addTo(sum.array());
  }

  /**
   * The total of a set, or empty if none of these members is in it. It starts from the cached
   * total, and reads a stored sum only for a member that must be added or taken away.
   */
  Optional<Words> total(List<PlanMember> members, BitSet set, IntFunction<Words> stored) {
    Words total = sum;
    boolean any = false;
    for (PlanMember member : members) {
      boolean inSet = set.get(member.index());
      any |= inSet;
      if (inSet != summedMembers.get(member.index())) {
        Words own = stored.apply(member.index());
        total = total.plus(inSet ? own : negated(own));
      }
    }
    return any ? Optional.of(total) : Optional.empty();
  }

  private static Words negated(Words words) {
    return Words.wrap(Arrays.stream(words.array()).map(word -> -word).toArray());
  }
}
