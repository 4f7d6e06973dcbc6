package io.zeph.server.internal.storage.index;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes each digest, the sum of one block of ticks, once its block has passed. Records that come
 * in order are added up in memory. All else is built in the background from the level below: the
 * higher levels, and blocks that a late record, a restart or a roll-up has touched.
 */
final class DigestBuilder {

  /** 16 MiB of running sums. A stream that finds no room has its block read again instead. */
  private static final long MAX_WORDS = 1 << 21;

  private static final int UNITS_PER_STEP = 4000;
  private static final int UNITS_PER_DIGEST = 40_000;

  /** A stream's newest block of level 1. No digest includes it yet, and no record is later. */
  record Frontier(String stream, long block) {}

  /** A digest to build. Lower levels go first, since higher ones are built from them. */
  record Unbuilt(int level, String stream, long block) {
    static final Comparator<Unbuilt> ORDER =
        Comparator.comparing(Unbuilt::level)
            .thenComparing(Unbuilt::stream)
            .thenComparing(Unbuilt::block);

    Key key() {
      return Key.of(stream).and(level).and(block);
    }
  }

  /** A stream's frontier, with the sum of all of its block's records if that is known. */
  private static final class Tip {
    long block;
    boolean empty;
    @Nullable RangeSumBuilder sum;
  }

  private final DigestStore digestStore;
  private final Extents extents;
  private final BiFunction<String, WorkBudget, Optional<IndexWalk>> walks;
  private final Table<Frontier> frontiers;
  private final Table<Unbuilt> unbuiltTable;
  private final NavigableSet<Unbuilt> unbuilt = new TreeSet<>(Unbuilt.ORDER);
  private final StreamMaps.Column<Tip> tips;
  private long words;

  DigestBuilder(
      DigestStore digestStore,
      Extents extents,
      Store state,
      StreamMaps maps,
      BiFunction<String, WorkBudget, Optional<IndexWalk>> walks) {
    this.tips = maps.newMap();
    this.digestStore = digestStore;
    this.extents = extents;
    this.walks = walks;
    frontiers = new Table<>(state, FormatId.INDEX_FRONTIER, Frontier.class);
    unbuiltTable = new Table<>(state, FormatId.UNBUILT_DIGEST, Unbuilt.class);
    unbuiltTable.forEach(unbuilt::add);
  }

  /** Takes note of a new record, which is already among the leaves. */
  void add(CipherRecord record, long skipTicks) {
    String stream = record.stream();
    Node head = record.head().node();
    long block = Levels.block(1, head.lastCoveredTick());
    Tip tip = tipOf(stream, block);
    if (block < tip.block) {
      reopen(stream, block);
      return;
    }
    if (block > tip.block) {
      advance(stream, tip, block);
    }
    RangeSum leaf = RangeSum.of(record);
    if (tip.empty && words < MAX_WORDS) {
      tip.sum = new RangeSumBuilder(leaf, skipTicks);
      words += tip.sum.words();
    } else if (tip.sum != null && !tip.sum.append(leaf)) {
      release(tip);
    }
    tip.empty = false;
    if (!head.inner() && head.tick() == Levels.start(1, block + 1)) {
      advance(stream, tip, block + 1);
    }
  }

  /** Rebuilds the digests at both ends of a range whose leaves and digests have been replaced. */
  void rebuild(String stream, TickRange range) {
    long last = Levels.block(1, range.until() - 1);
    Tip tip = tipOf(stream, last);
    if (last >= tip.block) {
      release(tip);
    }
    queue(new Unbuilt(1, stream, Levels.block(1, range.from())));
    queue(new Unbuilt(1, stream, last));
  }

  /** For a stream of which nothing is left. */
  void forget(String stream) {
    Tip tip = tips.get(stream);
    tips.remove(stream);
    if (tip != null) {
      release(tip);
    }
    frontiers.delete(Key.of(stream));
  }

  /** Up to so many of the streams that have records, in a fixed order, after one of them or "". */
  List<String> streamsAfter(String stream, int most) {
    List<String> streams = new ArrayList<>();
    frontiers.scanFrom(
        Key.of(stream).and(0), each -> streams.add(each.stream()) && streams.size() < most);
    return streams;
  }

  boolean hasWork() {
    return !unbuilt.isEmpty();
  }

  void step() {
    WorkBudget step = new WorkBudget(UNITS_PER_STEP);
    while (hasWork() && !step.isSpent()) {
      Unbuilt next = unbuilt.first();
      unbuilt.remove(next);
      unbuiltTable.delete(next.key());
      long frontier = frontiers.get(Key.of(next.stream())).map(Frontier::block).orElse(0L);
      step.spend(1);
      if (Levels.start(next.level(), next.block() + 1) <= Levels.start(1, frontier)) {
        step.spend(build(next));
        queueParent(next, frontier);
      }
    }
  }

  /** Returns the units that it spent. */
  private long build(Unbuilt block) {
    WorkBudget budget = new WorkBudget(UNITS_PER_DIGEST);
    walks
        .apply(block.stream(), budget)
        .ifPresent(
            walk -> {
              Children children = new Children(walk);
              boolean unbroken =
                  walk.over(
                      Levels.start(block.level(), block.block()),
                      Levels.start(block.level(), block.block() + 1),
                      block.level() - 1,
                      children);
              if (unbroken && children.sum != null) {
                store(block, children.sum.finish());
              }
            });
    return budget.used();
  }

  private void store(Unbuilt block, RangeSum sum) {
    long end = Levels.start(block.level(), block.block() + 1);
    if (sum.isBetweenBorders()
        && !extents
            .of(block.stream())
            .isDeletedIn(Levels.start(block.level(), block.block()), end)) {
      digestStore.put(block.stream(), block.level(), new DigestStore.Digest(block.block(), sum));
    }
  }

  private void queueParent(Unbuilt child, long frontier) {
    int level = child.level() + 1;
    long block = Levels.block(1, child.block());
    if (level <= Levels.TOP && Levels.start(level, block + 1) <= Levels.start(1, frontier)) {
      queue(new Unbuilt(level, child.stream(), block));
    }
  }

  /** Finishes the open block, and every block above it that ends before the new one. */
  private void advance(String stream, Tip tip, long block) {
    if (tip.sum != null) {
      store(new Unbuilt(1, stream, tip.block), tip.sum.finish());
    } else if (!tip.empty) {
      queue(new Unbuilt(1, stream, tip.block));
    }
    for (int level = 2; level <= Levels.TOP; level++) {
      long passed = Levels.block(level - 1, tip.block);
      if (passed != Levels.block(level - 1, block)) {
        queue(new Unbuilt(level, stream, passed));
      }
    }
    release(tip);
    tip.block = block;
    tip.empty = true;
    frontiers.put(Key.of(stream), new Frontier(stream, block));
  }

  private void reopen(String stream, long block) {
    if (queue(new Unbuilt(1, stream, block))) {
      for (int level = 1; level <= Levels.TOP; level++) {
        digestStore.delete(stream, level, Levels.block(level - 1, block));
      }
    }
  }

  private boolean queue(Unbuilt block) {
    boolean added = unbuilt.add(block);
    if (added) {
      unbuiltTable.put(block.key(), block);
    }
    return added;
  }

  private Tip tipOf(String stream, long firstBlock) {
    Tip tip = tips.get(stream);
    if (tip == null) {

      Optional<Frontier> stored = frontiers.get(Key.of(stream));
      tip = new Tip();
      tip.block = stored.map(Frontier::block).orElse(firstBlock);
      tip.empty = stored.isEmpty();
      if (tip.empty) {
        frontiers.put(Key.of(stream), new Frontier(stream, firstBlock));
      }
      tips.put(stream, tip);
    }
    return tip;
  }

  private void release(Tip tip) {
    if (tip.sum != null) {
      words -= tip.sum.words();
    }
    tip.sum = null;
    tip.empty = false;
  }

  /** Adds up a block's children, and stops unless they form one chain. */
  private static final class Children implements IndexWalk.Visitor {
    private final IndexWalk walk;
    @Nullable RangeSumBuilder sum;

    Children(IndexWalk walk) {
      this.walk = walk;
    }

    @Override
    public boolean wants(RangeSum digest) {
      return true;
    }

    @Override
    public boolean splits(RangeSum digest) {
      return false;
    }

    @Override
    public boolean rangeSum(RangeSum child) {

      if (sum == null) {
        sum = new RangeSumBuilder(child, walk.skipTicks());
        return true;
      }
      return sum.append(child)
          && sum.borderCount() <= DigestStore.MAX_BORDERS
          && !walk.budget().isSpent();
    }

    @Override
    public boolean broken(long fromTick, long untilTick, boolean fork) {
      return false;
    }
  }
}
