package io.zeph.reader.internal;

import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.Segment;
import org.jspecify.annotations.Nullable;

/**
 * Holds each piece of one sum to the piece before it. Both branches of a cloned device verify, so a
 * server could otherwise add the start of one to the end of the other.
 */
final class ContinuityCheck {
  private @Nullable RangeSum last;

  /** Takes the pieces in order, and gives a fork for one that leaves its predecessor's branch. */
  Segment check(Segment segment) {
    RangeSum before = last;
    RangeSum next = segment.rangeSum();
    boolean spliced = before != null && next != null && !mayFollow(before, next);
    last = spliced ? null : next;
    return spliced
        ? Segment.without(segment.fromTick(), segment.untilTick(), Segment.Kind.FORK)
        : segment;
  }

  /**
   * A MAC vouches for a stretch's nodes and, through its keys, for its epoch; not for its chain.
   */
  private static boolean mayFollow(RangeSum before, RangeSum next) {
    boolean partsOfOneGap =
        before.first().equals(next.first()) && before.last().equals(next.last());
    return before.epoch() != next.epoch()
        || partsOfOneGap
        || before.last().equals(next.first())
        || (next.first().startsChain() && next.fromTick() == before.untilTick());
  }
}
