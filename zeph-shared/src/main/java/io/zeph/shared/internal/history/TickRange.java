package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The ticks from {@code from} up to, but not including, {@code until}. */
public record TickRange(long from, long until) {
  /** The last border that has a key. */
  public static final long END = (1L << Node.TICK_BITS) - 1;

  public static final TickRange ALL = new TickRange(0, END);

  public TickRange {
    if (from < 0 || until < from || until > END) {
      throw new IllegalArgumentException("this is no range of ticks");
    }
  }

  public boolean isEmpty() {
    return from == until;
  }

  public boolean holds(long first, long end) {
    return from <= first && end <= until;
  }

  public boolean overlaps(long first, long end) {
    return Math.max(from, first) < Math.min(until, end);
  }

  /** The part of this range that lies in another, which may be empty. */
  public TickRange within(TickRange other) {
    long first = Math.max(from, other.from);
    return new TickRange(first, Math.max(first, Math.min(until, other.until)));
  }

  /** The whole windows of a resolution that this range holds. */
  public TickRange wholeWindows(long resolution) {
    long end = until - until % resolution;
    return new TickRange(Math.min(end, from + Math.floorMod(-from, resolution)), end);
  }

  /** The same ticks as the fewest ranges, in order. */
  public static List<TickRange> merge(Collection<TickRange> ranges) {
    List<TickRange> merged = new ArrayList<>();
    for (TickRange next : ranges.stream().sorted(Comparator.comparing(TickRange::from)).toList()) {
      int last = merged.size() - 1;
      if (last >= 0 && next.from <= merged.get(last).until) {
        merged.set(
            last,
            new TickRange(merged.get(last).from, Math.max(merged.get(last).until, next.until)));
      } else if (!next.isEmpty()) {
        merged.add(next);
      }
    }
    return merged;
  }
}
