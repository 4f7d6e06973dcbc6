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
  /** Walks that have taken every record of their streams so far, by seat. */
  private final Map<Integer, ChainWalk> walks = new HashMap<>();

  private final BitSet summedSeats = new BitSet();
  private Words sum = Words.EMPTY;

  @Nullable ChainWalk takeWalk(int seat) {
    return walks.remove(seat);
  }

  void keepWalk(int seat, ChainWalk walk) {
    walks.put(seat, walk);
  }

  void addComplete(int seat, Words seatSum) {
    summedSeats.set(seat);
    if (sum.length() == 0) {
      sum = Words.wrap(new long[seatSum.length()]);
    }
    seatSum.addTo(sum.array());
  }

  /** The total of a set, if it has one of these seats. Reads only the sums that differ from it. */
  Optional<Words> total(List<PlanMember> seats, BitSet set, IntFunction<Words> stored) {
    Words total = sum;
    boolean any = false;
    for (PlanMember seat : seats) {
      boolean member = set.get(seat.index());
      any |= member;
      if (member != summedSeats.get(seat.index())) {
        Words own = stored.apply(seat.index());
        total = total.plus(member ? own : negated(own));
      }
    }
    return any ? Optional.of(total) : Optional.empty();
  }

  private static Words negated(Words words) {
    return Words.wrap(Arrays.stream(words.array()).map(word -> -word).toArray());
  }
}
