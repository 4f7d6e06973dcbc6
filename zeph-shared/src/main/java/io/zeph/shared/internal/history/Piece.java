package io.zeph.shared.internal.history;

import org.jspecify.annotations.Nullable;

/**
 * What the index holds for the ticks {@code [fromTick, untilTick)}.
 *
 * @param stretch the sum of a {@code SUM}, or the whole record of a {@code GAP}
 */
public record Piece(long fromTick, long untilTick, Kind kind, @Nullable Stretch stretch) {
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

  public Piece {
    if (fromTick >= untilTick || (stretch != null) != (kind == Kind.SUM || kind == Kind.GAP)) {
      throw new IllegalArgumentException("a piece has ticks, and a stretch if its kind has one");
    }
  }

  public static Piece sum(Stretch stretch) {
    return new Piece(stretch.fromTick(), stretch.untilTick(), Kind.SUM, stretch);
  }

  public static Piece without(long fromTick, long untilTick, Kind kind) {
    return new Piece(fromTick, untilTick, kind, null);
  }
}
