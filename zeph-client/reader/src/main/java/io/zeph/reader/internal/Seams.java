package io.zeph.reader.internal;

import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Stretch;
import org.jspecify.annotations.Nullable;

/**
 * Holds each piece of one sum to the piece before it. Both branches of a cloned device verify, so a
 * server could otherwise add the start of one to the end of the other.
 */
final class Seams {
  private @Nullable Stretch last;

  /** Takes the pieces in order, and gives a fork for one that leaves its predecessor's branch. */
  Piece check(Piece piece) {
    Stretch before = last;
    Stretch next = piece.stretch();
    boolean spliced = before != null && next != null && !mayFollow(before, next);
    last = spliced ? null : next;
    return spliced ? Piece.without(piece.fromTick(), piece.untilTick(), Piece.Kind.FORK) : piece;
  }

  /**
   * A MAC vouches for a stretch's nodes and, through its keys, for its epoch; not for its chain.
   */
  private static boolean mayFollow(Stretch before, Stretch next) {
    boolean partsOfOneGap =
        before.first().equals(next.first()) && before.last().equals(next.last());
    return before.epoch() != next.epoch()
        || partsOfOneGap
        || before.last().equals(next.first())
        || (next.first().startsChain() && next.fromTick() == before.untilTick());
  }
}
