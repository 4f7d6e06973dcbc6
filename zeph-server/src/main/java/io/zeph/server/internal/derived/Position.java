package io.zeph.server.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.derived.SourceRow;
import io.zeph.server.internal.runtime.Key;
import java.util.Comparator;

/** A window and a group. Tables of rows are in this order. */
record Position(long start, Bytes group) implements Comparable<Position> {
  private static final Comparator<Position> ORDER =
      Comparator.comparingLong(Position::start).thenComparing(Position::group);

  /** Precedes all groups of the windows that start at a time. */
  static Position before(long start) {
    return new Position(start, Bytes.EMPTY);
  }

  static Position of(SourceRow row) {
    return new Position(row.window().start(), row.group());
  }

  Key under(Key prefix) {
    return prefix.and(start).and(group);
  }

  @Override
  public int compareTo(Position other) {
    return ORDER.compare(this, other);
  }
}
