package io.zeph.server.internal.storage.index;

import io.zeph.server.internal.storage.RecordSource;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.history.StretchSum;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Visits all that belongs to a range of one stream's ticks, in order and as coarsely as it can.
 * Where a digest is missing or of no use it goes a level down, so digests only ever save time.
 */
final class IndexWalk {
  /** Twice the records that a live window takes from one tick. No more is read to no avail. */
  private static final int MOST_UNITS_WITHOUT_A_STRETCH = 200_000;

  /** Enough of a fork's records to see how far back its branches reach. */
  private static final int UNITS_OF_A_FORK = 64;

  /** Its methods return false to stop. */
  interface Visitor {
    /** Whether it can take this digest. */
    boolean wants(Stretch digest);

    /** Whether it needs a digest's first leaf apart from the rest. */
    boolean splits(Stretch digest);

    boolean stretch(Stretch stretch);

    /** A tick whose records are no single path: some are missing, or there is a fork. */
    boolean broken(long fromTick, long untilTick, boolean fork);
  }

  private final RecordSource leaves;
  private final DigestStore nodes;
  private final Annotation stream;
  private final long rolledUntil;
  private final WorkBudget effort;

  /** Read since the last tick that gave a result, in however many blocks. */
  private long fruitless;

  IndexWalk(
      RecordSource leaves,
      DigestStore nodes,
      Annotation stream,
      long rolledUntil,
      WorkBudget effort) {
    this.leaves = leaves;
    this.nodes = nodes;
    this.stream = stream;
    this.rolledUntil = rolledUntil;
    this.effort = effort;
  }

  long skipTicks() {
    return stream.skipTicks();
  }

  WorkBudget effort() {
    return effort;
  }

  IndexWalk renewed() {
    return new IndexWalk(leaves, nodes, stream, rolledUntil, effort.renewed());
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
              effort.read(level, WorkBudget.of(digest.sum()));
              long before = at[0];
              at[0] = Levels.start(level, digest.block() + 1);
              return over(before, Levels.start(level, digest.block()), level - 1, visitor)
                  && overBlock(level, digest, visitor);
            })
        && over(at[0], until, level - 1, visitor);
  }

  /** The first leaf that ends after a border, if it runs from border to border. */
  Optional<Stretch> leafAfter(long border) {
    Stretch[] first = new Stretch[1];
    nodes.scanRolledUp(
        stream.stream(),
        border,
        rolledUntil,
        sum -> {
          effort.read(0, WorkBudget.of(sum));
          first[0] = sum;
          return false;
        });
    long start = effort.used();
    leaves.read(
        stream.stream(),
        border,
        first[0] == null ? TickRange.END : first[0].untilTick() - 1,
        record -> {
          effort.read(0, WorkBudget.of(record));
          Stretch leaf = Stretch.of(record);
          if (isInEpoch(leaf)) {
            first[0] = leaf;
            return false;
          }
          return effort.used() - start < MOST_UNITS_WITHOUT_A_STRETCH;
        });
    return Optional.ofNullable(first[0]).filter(Stretch::isBetweenBorders);
  }

  private boolean overBlock(int level, DigestStore.Digest digest, Visitor visitor) {
    Stretch sum = digest.sum();
    long from = Levels.start(level, digest.block());
    if (isInEpoch(sum) && visitor.wants(sum)) {
      if (!visitor.splits(sum)) {
        return visitor.stretch(sum);
      }
      // Taking one leaf off is much less work than adding all the others.
      Stretch leaf = leafAfter(from).orElse(null);
      Stretch rest = leaf == null ? null : StretchSum.after(leaf, sum).orElse(null);
      if (leaf != null && rest != null) {
        return visitor.stretch(leaf) && visitor.stretch(rest);
      }
    }
    return over(from, Levels.start(level, digest.block() + 1), level - 1, visitor);
  }

  private boolean overRolledUp(long from, long until, Visitor visitor) {
    long[] at = {from};
    return nodes.scanRolledUp(
            stream.stream(),
            from,
            Math.min(until, rolledUntil),
            sum -> {
              effort.read(0, WorkBudget.of(sum));
              long before = at[0];
              at[0] = sum.untilTick();
              return overRecords(before, sum.untilTick() - 1, visitor) && visitor.stretch(sum);
            })
        && overRecords(at[0], until, visitor);
  }

  private boolean overRecords(long from, long until, Visitor visitor) {
    for (long at = from; at < until; ) {
      Ticks ticks = new Ticks(visitor, until);
      leaves.read(stream.stream(), at, until, ticks);
      if (!ticks.finish()) {
        return false;
      }
      at = ticks.reached;
    }
    return true;
  }

  /** A new device's border can cut off what a stolen one had sent ahead. */
  private boolean isInEpoch(Stretch stretch) {
    return stream.isInEpoch(stretch.epoch(), stretch.first(), stretch.last());
  }

  /** Groups records by their tick. It stops in a tick that is not worth reading to its end. */
  private final class Ticks implements RecordSource.Reader {
    private final Visitor visitor;
    private @Nullable TickJoin open;
    private boolean going = true;
    long reached;

    Ticks(Visitor visitor, long until) {
      this.visitor = visitor;
      this.reached = until;
    }

    @Override
    public boolean read(CipherRecord record) {
      Stretch leaf = Stretch.of(record);
      int units = WorkBudget.of(record);
      effort.read(0, units);
      if (open != null && open.untilTick() != leaf.untilTick() && !finish()) {
        return false;
      }
      if (isInEpoch(leaf)) {
        if (open == null) {
          open = new TickJoin(leaf);
        } else {
          open.add(leaf);
        }
      }
      fruitless += units;
      if (fruitless
          < (open != null && open.isForked() ? UNITS_OF_A_FORK : MOST_UNITS_WITHOUT_A_STRETCH)) {
        return true;
      }
      reached = leaf.untilTick();
      going = visitor.broken(open == null ? reached - 1 : open.fromTick(), reached, open != null);
      open = null;
      fruitless = 0;
      return false;
    }

    boolean finish() {
      if (open != null) {
        going = open.finish(visitor);
        open = null;
        fruitless = 0;
      }
      return going;
    }
  }
}
