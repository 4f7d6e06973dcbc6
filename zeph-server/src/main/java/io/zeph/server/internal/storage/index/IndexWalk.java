package io.zeph.server.internal.storage.index;

import io.zeph.server.internal.storage.RecordSource;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Visits the sums that cover a range of one stream's ticks, in order, and from the highest level of
 * the index that has them. Where a digest is missing or of no use it goes a level down, so digests
 * only ever save time.
 */
final class IndexWalk {
  /** Gives up on a tick after reading twice the records that a live window takes from one. */
  private static final int MAX_UNITS_WITHOUT_RESULT = 200_000;

  /** Enough of a fork's records to see how far back its branches reach. */
  private static final int UNITS_OF_A_FORK = 64;

  /** Its methods return false to stop. */
  interface Visitor {
    /** Whether it can take this digest. */
    boolean wants(RangeSum digest);

    /** Whether it needs a digest's first leaf apart from the rest. */
    boolean splits(RangeSum digest);

    boolean rangeSum(RangeSum rangeSum);

    /** A tick whose records are no single path: some are missing, or there is a fork. */
    boolean broken(long fromTick, long untilTick, boolean fork);
  }

  private final RecordSource leaves;
  private final DigestStore digestStore;
  private final Annotation stream;
  private final long rolledUntil;
  private final WorkBudget budget;

  /** Read since the last tick that gave a result, in however many blocks. */
  private long unitsWithoutResult;

  IndexWalk(
      RecordSource leaves,
      DigestStore digestStore,
      Annotation stream,
      long rolledUntil,
      WorkBudget budget) {
    this.leaves = leaves;
    this.digestStore = digestStore;
    this.stream = stream;
    this.rolledUntil = rolledUntil;
    this.budget = budget;
  }

  long skipTicks() {
    return stream.skipTicks();
  }

  WorkBudget budget() {
    return budget;
  }

  IndexWalk renewed() {
    return new IndexWalk(leaves, digestStore, stream, rolledUntil, budget.renewed());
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
    return digestStore.scan(
            stream.stream(),
            level,
            Levels.block(level, from - 1) + 1,
            Levels.block(level, until),
            digest -> {
              budget.read(level, WorkBudget.of(digest.sum()));
              long before = at[0];
              at[0] = Levels.start(level, digest.block() + 1);
              return over(before, Levels.start(level, digest.block()), level - 1, visitor)
                  && overBlock(level, digest, visitor);
            })
        && over(at[0], until, level - 1, visitor);
  }

  /** The first leaf that ends after a border, if it runs from border to border. */
  Optional<RangeSum> leafAfter(long border) {
    RangeSum[] first = new RangeSum[1];
    digestStore.scanRolledUp(
        stream.stream(),
        border,
        rolledUntil,
        sum -> {
          budget.read(0, WorkBudget.of(sum));
          first[0] = sum;
          return false;
        });
    long start = budget.used();
    leaves.read(
        stream.stream(),
        border,
        first[0] == null ? TickRange.END : first[0].untilTick() - 1,
        record -> {
          budget.read(0, WorkBudget.of(record));
          RangeSum leaf = RangeSum.of(record);
          if (isInEpoch(leaf)) {
            first[0] = leaf;
            return false;
          }
          return budget.used() - start < MAX_UNITS_WITHOUT_RESULT;
        });
    return Optional.ofNullable(first[0]).filter(RangeSum::isBetweenBorders);
  }

  private boolean overBlock(int level, DigestStore.Digest digest, Visitor visitor) {
    RangeSum sum = digest.sum();
    long from = Levels.start(level, digest.block());
    if (isInEpoch(sum) && visitor.wants(sum)) {
      if (!visitor.splits(sum)) {
        return visitor.rangeSum(sum);
      }
      // Taking one leaf off is much less work than adding all the others.
      RangeSum leaf = leafAfter(from).orElse(null);
      RangeSum rest = leaf == null ? null : RangeSumBuilder.after(leaf, sum).orElse(null);
      if (leaf != null && rest != null) {
        return visitor.rangeSum(leaf) && visitor.rangeSum(rest);
      }
    }
    return over(from, Levels.start(level, digest.block() + 1), level - 1, visitor);
  }

  private boolean overRolledUp(long from, long until, Visitor visitor) {
    long[] at = {from};
    return digestStore.scanRolledUp(
            stream.stream(),
            from,
            Math.min(until, rolledUntil),
            sum -> {
              budget.read(0, WorkBudget.of(sum));
              long before = at[0];
              at[0] = sum.untilTick();
              return overRecords(before, sum.untilTick() - 1, visitor) && visitor.rangeSum(sum);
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

  /** Leaves out what a replaced, perhaps stolen, device sent for time after its replacement. */
  private boolean isInEpoch(RangeSum rangeSum) {
    return stream.isInEpoch(rangeSum.epoch(), rangeSum.first(), rangeSum.last());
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
      RangeSum leaf = RangeSum.of(record);
      int units = WorkBudget.of(record);
      budget.read(0, units);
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
      unitsWithoutResult += units;
      if (unitsWithoutResult
          < (open != null && open.isForked() ? UNITS_OF_A_FORK : MAX_UNITS_WITHOUT_RESULT)) {
        return true;
      }
      reached = leaf.untilTick();
      going = visitor.broken(open == null ? reached - 1 : open.fromTick(), reached, open != null);
      open = null;
      unitsWithoutResult = 0;
      return false;
    }

    boolean finish() {
      if (open != null) {
        going = open.finish(visitor);
        open = null;
        unitsWithoutResult = 0;
      }
      return going;
    }
  }
}
