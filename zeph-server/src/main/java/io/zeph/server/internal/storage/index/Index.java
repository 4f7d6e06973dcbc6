package io.zeph.server.internal.storage.index;

import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.storage.RecordSource;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A 64-ary tree of encrypted sums over each stream of one partition. Its leaves are the records
 * that the shard stores anyway. It adds, and holds no key.
 */
public final class Index {
  private static final int ENTRIES_PER_STEP = 2000;

  /** Keeps a stream's list of deleted ranges well below Kafka's limit for a changelog record. */
  private static final int MAX_DELETED_RANGES = 10_000;

  private final RecordSource leaves;
  private final Function<String, Optional<Annotation>> streams;
  private final DigestStore digestStore;
  private final Extents extents;
  private final DigestBuilder builder;

  /** Sums go to {@code records}, whose values are written once, and all else to {@code state}. */
  public Index(
      RecordSource leaves,
      Store records,
      Store state,
      StreamMaps maps,
      Function<String, Optional<Annotation>> streams) {
    this.leaves = leaves;
    this.streams = streams;
    digestStore = new DigestStore(records);
    extents = new Extents(state);
    builder = new DigestBuilder(digestStore, extents, state, maps, this::walk);
  }

  /** False for a record whose time was deleted or rolled up. Storing it would undo that. */
  public boolean admits(CipherRecord record) {
    Extents.Extent extent = extents.of(record.stream());
    long tick = record.head().node().lastCoveredTick();
    return !extent.isDeletedIn(tick, tick + 1)
        && (tick >= extent.rolledUntil()
            || digestStore.rolledUpAt(record.stream(), tick).isEmpty());
  }

  public boolean isDeletedIn(String stream, TickRange range) {
    return extents.of(stream).isDeletedIn(range.from(), range.until());
  }

  /** Takes note of a new record, which is already among the leaves. */
  public void add(CipherRecord record, long skipTicks) {
    builder.add(record, skipTicks);
  }

  public boolean hasWork() {
    return builder.hasWork();
  }

  /** Builds a bounded number of digests. */
  public void step() {
    builder.step();
  }

  /**
   * Tiles a range, or as much of its start as the work budget allows.
   *
   * @param maxBorders a sum with more skip borders than this comes in several segments
   */
  public List<Segment> read(String stream, TickRange range, int maxBorders, WorkBudget budget) {
    return read(stream, range, Levels.TOP, Math.min(maxBorders, DigestStore.MAX_BORDERS), budget);
  }

  /** Up to so many of the streams that have records, in a fixed order, after one of them or "". */
  public List<String> streamsAfter(String stream, int most) {
    return builder.streamsAfter(stream, most);
  }

  /**
   * The borders of the rolled-up sum that a border lies inside of, or else an empty range at it.
   */
  public TickRange indivisibleAt(String stream, long border) {
    return digestStore
        .rolledUpAt(stream, border)
        .filter(sum -> sum.fromTick() < border)
        .map(sum -> new TickRange(sum.fromTick(), sum.untilTick()))
        .orElse(new TickRange(border, border));
  }

  /** The first tick from which nothing has been deleted yet. */
  public long firstKept(String stream) {
    List<TickRange> deleted = extents.of(stream).deleted();
    return deleted.isEmpty() || deleted.get(0).from() > 0 ? 0 : deleted.get(0).until();
  }

  /**
   * Hides a range at once, for {@link #purgeStep} to remove. It must split no rolled-up sum.
   *
   * @return false, with nothing changed, if the stream has too many deleted ranges
   */
  public boolean markDeleted(String stream, TickRange range) {
    Extents.Extent extent = extents.of(stream);
    List<TickRange> all =
        TickRange.merge(Stream.concat(extent.deleted().stream(), Stream.of(range)).toList());
    if (all.size() > MAX_DELETED_RANGES && range.from() > 0) {
      return false;
    }
    extents.put(stream, new Extents.Extent(all, extent.rolledUntil()));
    return true;
  }

  /** Lets a stream of which nothing is left start anew. */
  public void forget(String stream) {
    extents.put(stream, Extents.Extent.WHOLE);
    builder.forget(stream);
  }

  /** Removes the start of a deleted range, and returns the tick up to which nothing is left. */
  public long purgeStep(String stream, TickRange range) {
    Extents.Extent extent = extents.of(stream);
    List<Node> heads = new ArrayList<>();
    WorkBudget budget = new WorkBudget(ENTRIES_PER_STEP);
    leaves.read(
        stream,
        range.from(),
        range.until(),
        record -> {
          // A gap record that starts before the deleted time stays: it holds no readings, and the
          // time that is kept would otherwise show a hole.
          long first = record.tail().node().tick();
          if (extent.isDeletedIn(first, first + 1) || budget.isSpent()) {
            heads.add(record.head().node());
          }
          budget.spend(WorkBudget.of(record));
          return heads.isEmpty() || !budget.isSpent();
        });
    heads.forEach(head -> leaves.delete(stream, head));
    long end =
        heads.isEmpty() || !budget.isSpent()
            ? range.until()
            : heads.get(heads.size() - 1).lastCoveredTick();
    TickRange slice = new TickRange(range.from(), end);
    return digestStore.deleteDigests(stream, slice, ENTRIES_PER_STEP)
            && digestStore.deleteRolledUp(stream, slice, ENTRIES_PER_STEP)
        ? end
        : range.from();
  }

  /**
   * Replaces the chains in the first window of a range that has records by their sums, and returns
   * the tick from which to go on. Holes, forks and gaps across a border stay as they are.
   */
  public long rollUpStep(String stream, TickRange range, long resolution, WorkBudget budget) {
    long first = firstTickWithLeaf(stream, range);
    if (first >= range.until()) {
      return range.until();
    }
    long window = first - first % resolution;
    TickRange rest =
        new TickRange(window, Math.min(TickRange.END, window + resolution)).within(range);
    WorkBudget folding = new WorkBudget(ENTRIES_PER_STEP);
    List<Segment> segments = read(stream, rest, 0, DigestStore.MAX_BORDERS, folding);
    budget.spend(segments.size() + folding.used());
    for (Segment segment : segments) {
      if (segment.kind() == Segment.Kind.SUM) {
        replace(stream, Objects.requireNonNull(segment.rangeSum()));
      }
    }
    // A chain that the step has cut short goes on from its sum so far.
    Segment last = segments.get(segments.size() - 1);
    boolean cutShort = last.untilTick() < rest.until() && last.kind() == Segment.Kind.SUM;
    return cutShort ? last.fromTick() : last.untilTick();
  }

  private void replace(String stream, RangeSum sum) {
    TickRange range = new TickRange(sum.fromTick(), sum.untilTick());
    List<Node> heads = new ArrayList<>();
    leaves.read(stream, range.from(), range.until(), record -> heads.add(record.head().node()));
    if (heads.isEmpty()
        && digestStore
            .rolledUpAt(stream, range.from())
            .map(RangeSum::borders)
            .equals(Optional.of(sum.borders()))) {
      return;
    }
    heads.forEach(head -> leaves.delete(stream, head));
    digestStore.deleteRolledUp(stream, range, Integer.MAX_VALUE);
    digestStore.deleteDigests(stream, range, Integer.MAX_VALUE);
    digestStore.putRolledUp(
        stream,
        new RangeSum(
            sum.epoch(), sum.chain(), sum.borders(), sum.low(), sum.high(), sum.macs(), true));
    Extents.Extent extent = extents.of(stream);
    if (range.until() > extent.rolledUntil()) {
      extents.put(stream, new Extents.Extent(extent.deleted(), range.until()));
    }
    builder.rebuild(stream, range);
  }

  private long firstTickWithLeaf(String stream, TickRange range) {
    List<Long> ticks = new ArrayList<>(List.of(range.until()));
    leaves.read(
        stream,
        range.from(),
        range.until(),
        each -> !ticks.add(each.head().node().lastCoveredTick()));
    digestStore.scanRolledUp(
        stream, range.from(), range.until(), sum -> !ticks.add(sum.untilTick() - 1));
    return Collections.min(ticks);
  }

  private List<Segment> read(
      String stream, TickRange range, int level, int maxBorders, WorkBudget budget) {
    IndexWalk walk = walk(stream, budget).orElse(null);
    if (walk == null) {
      return List.of(Segment.without(range.from(), range.until(), Segment.Kind.DELETED));
    }
    List<Segment> segments = new ArrayList<>();
    long at = range.from();
    for (TickRange deleted : extents.of(stream).deleted()) {
      TickRange inside = deleted.within(range);
      if (!inside.isEmpty()) {
        if (at < inside.from()) {
          segments.addAll(RangeFold.of(walk, at, inside.from(), level, maxBorders));
          if (budget.isSpent()) {
            return segments;
          }
        }
        segments.add(Segment.without(inside.from(), inside.until(), Segment.Kind.DELETED));
        at = inside.until();
      }
    }
    if (at < range.until()) {
      segments.addAll(RangeFold.of(walk, at, range.until(), level, maxBorders));
    }
    return segments;
  }

  private Optional<IndexWalk> walk(String stream, WorkBudget budget) {
    return streams
        .apply(stream)
        .filter(annotation -> !annotation.erased())
        .map(
            found ->
                new IndexWalk(
                    leaves, digestStore, found, extents.of(stream).rolledUntil(), budget));
  }
}
