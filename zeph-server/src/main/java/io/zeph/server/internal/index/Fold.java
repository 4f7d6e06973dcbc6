package io.zeph.server.internal.index;

import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.history.StretchSum;
import io.zeph.shared.internal.history.TickRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tiles a range with pieces: a sum for each unbroken chain, and what is wrong with the rest.
 * Nothing is ever added across a hole, a fork, a new chain or a new epoch.
 */
final class Fold implements Walk.Visitor {
  private final Walk walk;
  private final long from;
  private final long until;
  private final int level;
  private final int maxBorders;
  private final boolean mayStop;
  private final List<Piece> pieces = new ArrayList<>();
  private final List<TickRange> forks = new ArrayList<>();
  private @Nullable StretchSum run;
  private long reached;

  private Fold(Walk walk, long from, long until, int level, int maxBorders, boolean mayStop) {
    this.walk = walk;
    this.from = from;
    this.until = until;
    this.level = level;
    this.maxBorders = maxBorders;
    this.mayStop = mayStop;
    this.reached = from;
  }

  /**
   * The pieces end before the range does if the walk's effort is spent, but there is always one.
   */
  static List<Piece> of(Walk walk, long from, long until, int level, int maxBorders) {
    return new Fold(walk, from, until, level, maxBorders, true).run();
  }

  private List<Piece> run() {
    if (walk.over(from, until, level, this) && reached < until) {
      walk.over(until, TickRange.END, 0, new Beyond());
      advanceTo(until);
    }
    endRun();
    return forks.isEmpty() ? pieces : aroundForks();
  }

  @Override
  public boolean wants(Stretch digest) {
    return digest.fromTick() >= from && digest.borders().size() <= maxBorders;
  }

  @Override
  public boolean stretch(Stretch next) {
    boolean joined =
        run != null
            && run.borderCount() + next.borders().size() <= maxBorders + 2
            && run.append(next);
    if (!joined && !overlaps(next.fromTick())) {
      advanceTo(next.fromTick());
      if (next.fromTick() < from) {
        pieces.add(partOf(next, from, next.untilTick()));
      } else {
        run = new StretchSum(next, walk.skipTicks());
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
    return !mayStop || !walk.effort().isSpent();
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
      pieces.add(Piece.without(reached, tick, Piece.Kind.HOLE));
      reached = tick;
    }
  }

  private void endRun() {
    if (run != null) {
      pieces.add(Piece.sum(run.finish()));
      run = null;
    }
  }

  /** A sum cannot be taken apart, so the time beside the forks is added up anew. */
  private List<Piece> aroundForks() {
    List<Piece> all = new ArrayList<>();
    long at = from;
    for (TickRange fork : TickRange.merge(forks)) {
      all.addAll(again(at, fork.from()));
      all.add(Piece.without(fork.from(), fork.until(), Piece.Kind.FORK));
      at = fork.until();
    }
    all.addAll(again(at, reached));
    return all;
  }

  private List<Piece> again(long first, long end) {
    return first < end ? new Fold(walk, first, end, level, maxBorders, false).run() : List.of();
  }

  /** Only a gap or a rolled-up sum covers several ticks. */
  private static Piece partOf(Stretch leaf, long first, long end) {
    return leaf.rolledUp()
        ? Piece.without(first, end, Piece.Kind.ROLLED_UP)
        : new Piece(first, end, Piece.Kind.GAP, leaf);
  }

  /** Looks at the first leaf after the range, which may start inside it. */
  private final class Beyond implements Walk.Visitor {
    @Override
    public boolean wants(Stretch digest) {
      return false;
    }

    @Override
    public boolean stretch(Stretch leaf) {
      if (leaf.fromTick() < until) {
        if (!overlaps(leaf.fromTick())) {
          advanceTo(leaf.fromTick());
          pieces.add(partOf(leaf, reached, until));
        }
        reached = until;
      }
      return false;
    }

    @Override
    public boolean broken(long fromTick, long untilTick, boolean fork) {
      if (fork && fromTick < until) {
        forks.add(new TickRange(Math.max(from, fromTick), until));
      }
      return false;
    }
  }
}
