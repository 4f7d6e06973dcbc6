package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How far each of a shard's streams has come in one open window. Complete streams are stored in
 * batches, so a stream whose window is one record costs no write of its own. Until its batch is
 * {@linkplain #flush flushed} a complete stream is only in memory, and nobody has been told of it.
 */
final class WindowAggregates {
  private static final int WORDS_PER_BATCH = 50_000;

  /**
   * @param sums those of the members, one after the other
   */
  record Batch(List<Integer> members, Words sums) {}

  record Complete(PlanMember member, PartialAggregate aggregate) {}

  private static final PartialAggregate COMPLETE =
      PartialAggregate.EMPTY.with(PartialAggregate.State.COMPLETE);

  private final Table<PartialAggregate> rows;
  private final Table<Batch> batches;
  private final Key key;

  /** Walks that have taken every record of their streams so far, by member. */
  private final Map<Integer, ChainWalk> walks = new HashMap<>();

  private final BitSet withRow = new BitSet();
  private final BitSet excluded = new BitSet();

  /** The members in {@link #total}. One that is excluded later stays, since the set may have it. */
  private final BitSet complete = new BitSet();

  private List<Complete> unflushed = new ArrayList<>();
  private long[] total = new long[0];
  private int batchCount;
  private int decided;
  private int unflushedWords;

  WindowAggregates(Table<PartialAggregate> rows, Table<Batch> batches, Key key) {
    this.rows = rows;
    this.batches = batches;
    this.key = key;
    batches.forEachUnder(
        key,
        (batch, number) -> {
          batchCount++;
          forEachIn(batch, (sum, member) -> count(member, sum));
        });
    rows.forEachUnder(key, (row, member) -> note((int) member, row));
  }

  PartialAggregate of(int member) {
    return complete.get(member) && !excluded.get(member)
        ? COMPLETE
        : withRow.get(member) ? rows.get(key.and(member)).orElseThrow() : PartialAggregate.EMPTY;
  }

  /** Whether nothing is known of a stream in this window. */
  boolean isUntouched(int member) {
    return !complete.get(member)
        && !withRow.get(member)
        && (walks.isEmpty() || !walks.containsKey(member));
  }

  /** Takes a stream that is not complete, or no longer. */
  void put(int member, PartialAggregate aggregate) {
    // Release 0.1.0 kept a complete stream's sum in its row, where it must stay.
    PartialAggregate kept =
        complete.get(member) && withRow.get(member)
            ? rows.get(key.and(member)).orElseThrow().with(aggregate.state())
            : aggregate;
    rows.put(key.and(member), kept);
    withRow.set(member);
    if (aggregate.state().isFinal()) {
      exclude(member);
    }
  }

  void addComplete(PlanMember member, PartialAggregate aggregate) {
    if (withRow.get(member.index())) {
      rows.delete(key.and(member.index()));
      withRow.clear(member.index());
    }
    count(member.index(), aggregate.sum());
    unflushed.add(new Complete(member, aggregate));
    unflushedWords += 1 + aggregate.sum().length();
  }

  /** Whether waiting for more streams would gain nothing. */
  boolean hasFullBatch(int members) {
    return decided == members || unflushedWords >= WORDS_PER_BATCH;
  }

  /** Stores the streams that have become complete, and returns them. */
  List<Complete> flush() {
    List<Complete> taken = unflushed;
    unflushed = new ArrayList<>();
    unflushedWords = 0;
    for (List<Complete> some :
        Chunks.bySize(taken, each -> 1 + each.aggregate().sum().length(), WORDS_PER_BATCH)) {
      long[] sums = new long[some.size() * total.length];
      for (int at = 0; at < some.size(); at++) {
        System.arraycopy(
            some.get(at).aggregate().sum().array(), 0, sums, at * total.length, total.length);
      }
      batches.put(
          key.and(batchCount++),
          new Batch(some.stream().map(each -> each.member().index()).toList(), Words.wrap(sums)));
    }
    return taken;
  }

  @Nullable ChainWalk takeWalk(int member) {
    return walks.isEmpty() ? null : walks.remove(member);
  }

  void keepWalk(int member, ChainWalk walk) {
    walks.put(member, walk);
  }

  Collection<ChainWalk> walks() {
    return walks.values();
  }

  /** The members that have been complete. */
  BitSet complete() {
    return (BitSet) complete.clone();
  }

  /**
   * The total of the set's members in this shard, if it has any. Stored sums are read only if a
   * complete stream is not in the set.
   */
  Optional<Words> total(BitSet set) {
    if (!complete.intersects(set)) {
      return Optional.empty();
    }
    BitSet leftOut = (BitSet) complete.clone();
    leftOut.andNot(set);
    long[] sum = total.clone();
    ObjIntConsumer<Words> subtract =
        (own, member) -> {
          if (leftOut.get(member)) {
            leftOut.clear(member);
            Arrays.setAll(sum, at -> sum[at] - own.array()[at]);
          }
        };
    unflushed.forEach(each -> subtract.accept(each.aggregate().sum(), each.member().index()));
    if (!leftOut.isEmpty()) {
      batches.forEachUnder(key, (batch, number) -> forEachIn(batch, subtract));
      rows.forEachUnder(key, (row, member) -> subtract.accept(row.sum(), (int) member));
    }
    return Optional.of(Words.wrap(sum));
  }

  void delete() {
    withRow.stream().forEach(member -> rows.delete(key.and(member)));
    IntStream.range(0, batchCount).forEach(number -> batches.delete(key.and(number)));
  }

  /** A row of 0.1.0 can be of a stream that is complete, or was so before it forked. */
  private void note(int member, PartialAggregate row) {
    withRow.set(member);
    if (!complete.get(member)
        && (row.state() == PartialAggregate.State.COMPLETE
            || (row.state().isFinal() && row.sum().length() > 0))) {
      count(member, row.sum());
    }
    if (row.state().isFinal() && row.state() != PartialAggregate.State.COMPLETE) {
      exclude(member);
    }
  }

  private void exclude(int member) {
    decided += complete.get(member) || excluded.get(member) ? 0 : 1;
    excluded.set(member);
  }

  private void count(int member, Words sum) {
    decided += complete.get(member) || excluded.get(member) ? 0 : 1;
    complete.set(member);
    total = total.length == 0 ? new long[sum.length()] : total;
    sum.addTo(total);
  }

  private static void forEachIn(Batch batch, ObjIntConsumer<Words> action) {
    int width = batch.sums().length() / batch.members().size();
    for (int at = 0; at < batch.members().size(); at++) {
      action.accept(
          Words.wrap(Arrays.copyOfRange(batch.sums().array(), at * width, (at + 1) * width)),
          batch.members().get(at));
    }
  }
}
