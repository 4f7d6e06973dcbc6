package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Node;
import java.util.ArrayList;
import java.util.List;

/** The {@code 2^height} leaves from {@code first} on. */
public record Subtree(long first, int height) {
  /** The fewest subtrees that hold exactly the leaves {@code [from, until)}, left to right. */
  public static List<Subtree> cover(long from, long until) {
    if (from < 0 || until < from || until > 1L << Node.TICK_BITS) {
      throw new IllegalArgumentException("[" + from + ", " + until + ") is no range of ticks");
    }
    List<Subtree> cover = new ArrayList<>();
    for (long first = from; first < until; ) {
      int fitting = Long.SIZE - 1 - Long.numberOfLeadingZeros(until - first);
      int height = Math.min(fitting, Long.numberOfTrailingZeros(first));
      cover.add(new Subtree(first, height));
      first += 1L << height;
    }
    return cover;
  }

  public boolean contains(long leaf) {
    return leaf >>> height == first >>> height;
  }
}
