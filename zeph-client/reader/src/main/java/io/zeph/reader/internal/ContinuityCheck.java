package io.zeph.reader.internal;

import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.Segment;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each segment of a window starts at the very node where the one before it ended. Both
 * copies of a cloned device send valid MACs, so a server could otherwise join the start of one
 * copy's records to the end of the other's.
 */
final class ContinuityCheck {
  private @Nullable RangeSum last;

  /** Takes the segments in order, and gives a fork for one that leaves its predecessor's branch. */
  Segment check(Segment segment) {
    RangeSum before = last;
    RangeSum next = segment.rangeSum();
    boolean spliced = before != null && next != null && !mayFollow(before, next);
    last = spliced ? null : next;
    return spliced
        ? Segment.without(segment.fromTick(), segment.untilTick(), Segment.Kind.FORK)
        : segment;
  }

  /** Goes by nodes and epoch, which a MAC covers. The server could lie about a chain's id. */
  private static boolean mayFollow(RangeSum before, RangeSum next) {
    boolean partsOfOneGap =
        before.first().equals(next.first()) && before.last().equals(next.last());
    return before.epoch() != next.epoch()
        || partsOfOneGap
        || before.last().equals(next.first())
        || (next.first().startsChain() && next.fromTick() == before.untilTick());
  }
}
