package io.zeph.shared.internal.history;

import io.zeph.shared.internal.wire.WireName;
import org.jspecify.annotations.Nullable;

/**
 * What the index holds for the ticks {@code [fromTick, untilTick)}.
 *
 * @param rangeSum the sum of a {@code SUM}, or the whole record of a {@code GAP}
 */
@WireName("Piece")
public record Segment(
    long fromTick, long untilTick, Kind kind, @WireName("stretch") @Nullable RangeSum rangeSum) {
  public enum Kind {
    SUM,
    /** Part of a record without readings, which reaches beyond the range. */
    GAP,
    /** No record, or not all of a tick's. */
    HOLE,
    /** Several records claim these ticks. */
    FORK,
    DELETED,
    /** Part of a rolled-up sum, which reaches beyond the range. */
    ROLLED_UP,
    /** The device of this time did not encode a column that was asked for. */
    NOT_ENCODED
  }

  public Segment {
    if (fromTick >= untilTick || (rangeSum != null) != (kind == Kind.SUM || kind == Kind.GAP)) {
      throw new IllegalArgumentException("a segment has ticks, and a sum if its kind has one");
    }
  }

  public static Segment sum(RangeSum rangeSum) {
    return new Segment(rangeSum.fromTick(), rangeSum.untilTick(), Kind.SUM, rangeSum);
  }

  public static Segment without(long fromTick, long untilTick, Kind kind) {
    return new Segment(fromTick, untilTick, kind, null);
  }
}
