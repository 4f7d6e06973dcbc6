package io.zeph.crypto.internal;

/**
 * A place in a stream's time: the border at which a tick starts, or somewhere inside that tick. The
 * order is border 0, inside 0, border 1, inside 1, and so on. All places inside one tick are equal.
 *
 * <p>Every {@link Node} is a position, so comparing nodes allocates nothing.
 */
public interface Position {
  /** After every node of every stream. */
  Position END = inside(Long.MAX_VALUE / 2);

  /** A position that belongs to no node. */
  record Bare(long tick, boolean inner) implements Position {}

  static Position border(long tick) {
    return new Bare(tick, false);
  }

  static Position inside(long tick) {
    return new Bare(tick, true);
  }

  long tick();

  /** Whether it lies inside its tick, and not on the border at which the tick starts. */
  boolean inner();

  /** A number in the order of positions. Stored keys hold it, so it cannot change. */
  default long sortKey() {
    return 2 * tick() + (inner() ? 1 : 0);
  }

  default boolean isAfter(Position other) {
    return sortKey() > other.sortKey();
  }

  default boolean isAfterBorder(long tick) {
    return sortKey() > 2 * tick;
  }

  default boolean isBorder(long tick) {
    return !inner() && tick() == tick;
  }

  /** The last tick that a record covers if it ends here. */
  default long lastCoveredTick() {
    return inner() ? tick() : tick() - 1;
  }
}
