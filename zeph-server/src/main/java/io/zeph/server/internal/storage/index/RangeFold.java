package io.zeph.server.internal.storage.index;

import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides a range into segments: a sum for each unbroken chain, and for the rest the reason why it
 * has none. Nothing is ever added across a hole, a fork, a new chain or a new epoch.
 */
final class RangeFold implements IndexWalk.Visitor {
  private final IndexWalk walk;
  private final long from;
  private final long until;
  private final int level;
  private final int maxBorders;

  private final List<Segment> segments = new ArrayList<>();
  private final List<TickRange> forks = new ArrayList<>();
  private @Nullable RangeSumBuilder run;
  private long reached;

  private RangeFold(IndexWalk walk, long from, long until, int level, int maxBorders) {
    this.walk = walk;
    this.from = from;
    this.until = until;
    this.level = level;
    this.maxBorders = maxBorders;

    this.reached = from;
  }

  /**
   * The segments end before the range does if the walk's work budget is spent, but there is always
   * one.
   */
  static List<Segment> of(IndexWalk walk, long from, long until, int level, int maxBorders) {
    return new RangeFold(walk, from, until, level, maxBorders).run();
  }

  private List<Segment> run() {
    if (walk.over(from, until, level, this) && reached < until) {
      walk.leafAfter(until).filter(leaf -> leaf.fromTick() < until).ifPresent(this::endInside);
      advanceTo(until);
    }
    endRun();
    return forks.isEmpty() ? segments : aroundForks();
  }

  @Override
  public boolean wants(RangeSum digest) {
    return digest.borders().size() <= maxBorders;
  }

  @Override
  public boolean splits(RangeSum digest) {
    return digest.fromTick() < from;
  }

  @Override
  public boolean rangeSum(RangeSum next) {
    boolean joined =
        run != null
            && run.borderCount() + next.borders().size() <= maxBorders + 2
            && run.append(next);
    if (!joined && !overlaps(next.fromTick())) {
      advanceTo(next.fromTick());
      if (next.fromTick() < from) {
        segments.add(partOf(next, from, next.untilTick()));
      } else {
        run = new RangeSumBuilder(next, walk.skipTicks());
      }
    }
    reached = next.untilTick();
    return mayGoOn();
  }

  @Override
  public boolean broken(long fromTick, long untilTick, boolean fork) {
    if (overlaps(fromTick) || fork) {
      forks.add(new TickRange(Math.max(from, fromTick), untilTick));
    }
    advanceTo(untilTick);
    return mayGoOn();
  }

  private boolean mayGoOn() {
    return !walk.budget().isSpent();
  }

  /** Takes the first leaf after the range, which starts inside it. */
  private void endInside(RangeSum leaf) {
    if (!overlaps(leaf.fromTick())) {
      advanceTo(leaf.fromTick());
      segments.add(partOf(leaf, reached, until));
    }
    reached = until;
  }

  /** Notes a fork if something starts in time that is already accounted for. */
  private boolean overlaps(long start) {
    long first = Math.max(from, start);
    if (first < reached) {
      forks.add(new TickRange(first, reached));
    }
    return first < reached;
  }

  /** Ends the run, and reports the time up to a tick as a hole. */
  private void advanceTo(long tick) {
    endRun();
    if (tick > reached) {
      segments.add(Segment.without(reached, tick, Segment.Kind.HOLE));
      reached = tick;
    }
  }

  private void endRun() {
    if (run != null) {
      segments.add(Segment.sum(run.finish()));
      run = null;
    }
  }

  /** A sum cannot be taken apart, so the time beside the forks is added up anew. */
  private List<Segment> aroundForks() {
    IndexWalk again = walk.renewed();
    List<Segment> all = new ArrayList<>();
    long at = from;
    for (TickRange fork : TickRange.merge(forks)) {
      if (!addAnew(again, at, fork.from(), all)) {
        return all;
      }
      all.add(Segment.without(fork.from(), fork.until(), Segment.Kind.FORK));
      at = fork.until();
    }
    addAnew(again, at, reached, all);
    return all;
  }

  /** Says whether the work budget lasted to the end. */
  private boolean addAnew(IndexWalk again, long first, long end, List<Segment> all) {
    return first >= end
        || (all.addAll(of(again, first, end, level, maxBorders))
            && all.get(all.size() - 1).untilTick() == end);
  }

  /** Only a gap or a rolled-up sum covers several ticks. */
  private static Segment partOf(RangeSum leaf, long first, long end) {
    return leaf.rolledUp()
        ? Segment.without(first, end, Segment.Kind.ROLLED_UP)
        : new Segment(first, end, Segment.Kind.GAP, leaf);
  }
}
