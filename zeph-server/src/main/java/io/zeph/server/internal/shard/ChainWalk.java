package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.CountSum;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows a stream's stored records from where a {@link PartialAggregate} stopped, one border at a
 * time. The records between two borders must form one path with none left over.
 */
final class ChainWalk {
  /** Bounds what one device can make the shard hold in memory. */
  static final int MAX_RECORDS_PER_TICK = 100_000;

  /** Bounds the work that one device can cause by the order in which it sends. */
  static final int MAX_REREAD = 200_000;

  private static final int VALUES_PER_STEP = 40;

  /** A record without its vector. */
  private record Step(Mark tail, Mark head, @Nullable Link link) {}

  private final AnnotatedStream stream;
  private final Disclosure disclosure;
  private final boolean needsCounts;
  private final long firstTick;
  private final long lastTick;
  private final PartialAggregate start;
  private final List<Mark> marks;
  private final List<Link> links;
  private final Map<Node, Step> stepsByTail = new HashMap<>();

  private PartialAggregate.State state = PartialAggregate.State.GROWING;
  private int epoch;
  private long chain;

  /** The sum of the records that end inside the open tick. Most streams have none. */
  private Words pending = Words.EMPTY;

  private long[] total = new long[0];
  private @Nullable WalkedCounts counts;
  private int recordsRead;
  private int recordsJoined;
  private long lastSortKey;

  ChainWalk(AnnotatedStream stream, LivePlan plan, Window window, PartialAggregate start) {
    this.stream = stream;
    this.disclosure = plan.opened().disclosure();
    this.needsCounts = SummedCounts.areNeeded(plan.plan());
    this.firstTick = window.start() / disclosure.tickMillis();
    this.lastTick = window.end() / disclosure.tickMillis();
    this.start = start;
    this.marks = new ArrayList<>(start.marks());
    this.links = new ArrayList<>(start.links());
    this.epoch = start.epoch();
    this.chain = start.chain();
  }

  /**
   * What a walk makes of a window that is one checked record, as a meter's often is. Null unless
   * the stream is then complete.
   */
  static @Nullable PartialAggregate ofOnlyRecord(
      AnnotatedStream stream, LivePlan plan, CipherRecord record) {
    StreamShape.Layout layout = stream.layout(record.epoch());
    Words sum = map(layout, plan.opened().disclosure(), record.values().array());
    if (layout == null
        || layout.width() == 0
        || sum == null
        || record.head().live() <= record.tail().live()) {
      return null;
    }
    boolean withCounts = layout.epoch().provesCounts() && SummedCounts.areNeeded(plan.plan());
    Link link = record.link().orElse(null);
    return new PartialAggregate(
        PartialAggregate.State.COMPLETE,
        record.epoch(),
        record.chain(),
        List.of(record.tail(), record.head()),
        link == null ? List.of() : List.of(link),
        sum,
        record.head().node().sortKey(),
        0,
        withCounts ? CountSum.of(layout.counts(), record) : null);
  }

  PartialAggregate run(RecordLog log) {
    if (!log.endsBy(stream.id(), reachedTick())) {
      log.read(stream.id(), reachedTick(), lastTick, this::take);
    }
    return finish();
  }

  /** Whether a walk that has taken nothing yet has missed no record up to a position. */
  boolean isLevelWith(Position position) {
    return start.state() == PartialAggregate.State.GROWING
        && !position.isAfterBorder(reachedTick());
  }

  @SuppressWarnings("ReferenceEquality") // Each new annotation makes a new object.
  boolean isFor(AnnotatedStream current) {
    return stream == current;
  }

  /** How many values it holds in memory. */
  int size() {
    return pending.length()
        + total.length
        + VALUES_PER_STEP * stepsByTail.size()
        + (counts == null ? 0 : counts.size());
  }

  PartialAggregate finish() {
    if (state == PartialAggregate.State.GROWING && reachedTick() == lastTick) {
      state =
          tip().live() > marks.get(0).live()
              ? PartialAggregate.State.COMPLETE
              : PartialAggregate.State.NO_READINGS;
    }
    Words sum = start.sum();
    if (reachedTick() > firstTick && total.length > 0) {
      Words mapped = map(stream.layout(epoch), disclosure, total);
      if (mapped == null) {
        return start.with(PartialAggregate.State.UNUSABLE);
      }
      sum = sum.plus(mapped);
    }
    int reread = start.reread() + recordsRead - recordsJoined;
    if (!state.isFinal() && reread > MAX_REREAD) {
      state = PartialAggregate.State.UNUSABLE;
    }
    SummedCounts proved = counts == null ? start.counts() : counts.upToBorder();
    return new PartialAggregate(
        state, epoch, chain, marks, links, sum, lastSortKey, reread, proved);
  }

  int recordsRead() {
    return recordsRead;
  }

  /** Takes the next record in the order of the log, and returns false if the chain breaks. */
  boolean take(CipherRecord record) {
    recordsRead++;
    if (!stream.isInEpoch(record)) {
      return true;
    }
    Node head = record.head().node();
    lastSortKey = head.sortKey();
    if (!marks.isEmpty() && !head.isAfter(tip().node())) {
      return stop(PartialAggregate.State.FORKED);
    }
    if (marks.isEmpty() && stepsByTail.isEmpty()) {
      epoch = record.epoch();
      chain = record.chain();
    }
    if (record.epoch() != epoch || record.chain() != chain) {
      return stop(PartialAggregate.State.FORKED);
    }
    Step step = new Step(record.tail(), record.head(), record.link().orElse(null));
    if (stepsByTail.put(record.tail().node(), step) != null) {
      return stop(PartialAggregate.State.FORKED);
    }
    if (stepsByTail.size() > MAX_RECORDS_PER_TICK || !fitsTotal(record) || !fitsCounts(record)) {
      return stop(PartialAggregate.State.UNUSABLE);
    }
    if (!head.inner()) {
      return reachBorder(record);
    }
    pending = pending.plus(record.values());
    if (counts != null) {
      counts.addInner(record);
    }
    return true;
  }

  private boolean fitsTotal(CipherRecord record) {
    if (total.length == 0) {
      total = new long[record.values().length()];
    }
    return record.values().length() == total.length;
  }

  private boolean fitsCounts(CipherRecord record) {
    if (needsCounts && counts == null) {
      StreamShape.Layout layout = stream.layout(epoch);
      if (layout != null && layout.epoch().provesCounts()) {
        counts = new WalkedCounts(layout, marks.isEmpty() ? null : start.counts());
      }
    }
    return counts == null || counts.fits(record);
  }

  /** Joins the steps since the last border, and moves their sum into the total. */
  private boolean reachBorder(CipherRecord last) {
    Mark from = marks.isEmpty() ? firstBorder() : tip();
    if (from == null) {
      return stop(PartialAggregate.State.HOLE);
    }
    List<Link> restarts = new ArrayList<>();
    Mark at = from;
    do {
      Step step = stepsByTail.remove(at.node());
      if (step == null) {
        return stop(PartialAggregate.State.HOLE);
      }
      if (step.link() != null) {
        restarts.add(step.link());
      }
      at = step.head();
    } while (at.node().inner());
    if (!stepsByTail.isEmpty()) {
      return stop(PartialAggregate.State.FORKED);
    }
    if (marks.isEmpty()) {
      marks.add(from);
    } else if (marks.size() > 1 && from.node().tick() % stream.skipTicks() != 0) {
      marks.remove(marks.size() - 1);
    }
    marks.add(at);
    recordsJoined = recordsRead;
    links.addAll(restarts);
    last.values().addTo(total);
    pending.addTo(total);
    pending = Words.EMPTY;
    if (counts != null) {
      counts.reachBorder(last);
    }
    if (marks.size() + links.size() > Request.MAX_MARKS_AND_LINKS) {
      links.clear();
      return stop(PartialAggregate.State.UNUSABLE);
    }
    return true;
  }

  private @Nullable Mark firstBorder() {
    for (Step step : stepsByTail.values()) {
      if (step.tail().node().isBorder(firstTick)) {
        return step.tail();
      }
    }
    return null;
  }

  /** Applies the output map to a vector in the epoch's layout, if that has the plan's columns. */
  private static @Nullable Words map(
      StreamShape.@Nullable Layout layout, Disclosure disclosure, long[] values) {
    if (layout == null || layout.width() != values.length) {
      return null;
    }
    long[] output = new long[disclosure.outputWidth()];
    int at = 0;
    for (Opening opening : disclosure.openings()) {
      int offset = offsetOf(opening, layout.epoch());
      if (offset < 0) {
        return null;
      }
      opening.addRows(values, offset, output, at);
      at += opening.rows().size();
    }
    return Words.wrap(output);
  }

  private static int offsetOf(Opening opening, Annotation.Epoch layout) {
    int offset = 0;
    for (Annotation.Slot slot : layout.slots()) {
      if (slot.column().equals(opening.column())) {
        return opening.fitsWidth(slot.width()) ? offset : -1;
      }
      offset += slot.width();
    }
    return -1;
  }

  private boolean stop(PartialAggregate.State reason) {
    state = reason;
    return false;
  }

  private Mark tip() {
    return marks.get(marks.size() - 1);
  }

  private long reachedTick() {
    return marks.isEmpty() ? firstTick : tip().node().tick();
  }
}
