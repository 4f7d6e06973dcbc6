package io.zeph.server.internal.index;

import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import org.jspecify.annotations.Nullable;

/**
 * Visits all that belongs to a range of one stream's ticks, in order and as coarsely as it can.
 * Where a digest is missing or of no use it goes a level down, so digests only ever save time.
 */
final class Walk {
  /** Its methods return false to stop. */
  interface Visitor {
    /** Whether it can take this digest whole. */
    boolean wants(Stretch digest);

    boolean stretch(Stretch stretch);

    /** A tick whose records are no single path: some are missing, or there is a fork. */
    boolean broken(long fromTick, long untilTick, boolean fork);
  }

  private final Leaves leaves;
  private final Nodes nodes;
  private final Annotation stream;
  private final long rolledUntil;
  private final Effort effort;

  Walk(Leaves leaves, Nodes nodes, Annotation stream, long rolledUntil, Effort effort) {
    this.leaves = leaves;
    this.nodes = nodes;
    this.stream = stream;
    this.rolledUntil = rolledUntil;
    this.effort = effort;
  }

  long skipTicks() {
    return stream.skipTicks();
  }

  Effort effort() {
    return effort;
  }

  /** Uses digests up to a level, and says whether it reached the end. */
  boolean over(long from, long until, int level, Visitor visitor) {
    if (from >= until) {
      return true;
    }
    if (level == 0) {
      return overRolledUp(from, until, visitor);
    }
    long[] at = {from};
    return nodes.scan(
            stream.stream(),
            level,
            Levels.block(level, from - 1) + 1,
            Levels.block(level, until),
            digest -> {
              effort.read(level, digest.sum());
              if (!isInEpoch(digest.sum()) || !visitor.wants(digest.sum())) {
                return true;
              }
              long before = at[0];
              at[0] = Levels.start(level, digest.block() + 1);
              return over(before, Levels.start(level, digest.block()), level - 1, visitor)
                  && visitor.stretch(digest.sum());
            })
        && over(at[0], until, level - 1, visitor);
  }

  private boolean overRolledUp(long from, long until, Visitor visitor) {
    long[] at = {from};
    return nodes.scanRolledUp(
            stream.stream(),
            from,
            Math.min(until, rolledUntil),
            sum -> {
              effort.read(0, sum);
              long before = at[0];
              at[0] = sum.untilTick();
              return overRecords(before, sum.untilTick() - 1, visitor) && visitor.stretch(sum);
            })
        && overRecords(at[0], until, visitor);
  }

  private boolean overRecords(long from, long until, Visitor visitor) {
    if (from >= until) {
      return true;
    }
    Ticks ticks = new Ticks(visitor);
    leaves.read(stream.stream(), from, until, ticks);
    return ticks.finish();
  }

  /** A new device's border can cut off what a stolen one had sent ahead. */
  private boolean isInEpoch(Stretch stretch) {
    return stream.isInEpoch(stretch.epoch(), stretch.first(), stretch.last());
  }

  /** Groups records by their tick. */
  private final class Ticks implements Leaves.Reader {
    private final Visitor visitor;
    private @Nullable TickJoin open;
    private boolean going = true;

    Ticks(Visitor visitor) {
      this.visitor = visitor;
    }

    @Override
    public boolean read(CipherRecord record) {
      Stretch leaf = Stretch.of(record);
      effort.read(0, leaf);
      if (!isInEpoch(leaf)) {
        return true;
      }
      if (open != null && open.untilTick() == leaf.untilTick()) {
        open.add(leaf);
      } else if (finish()) {
        open = new TickJoin(leaf);
      }
      return going;
    }

    boolean finish() {
      if (open != null) {
        going = open.finish(visitor);
        open = null;
      }
      return going;
    }
  }
}
