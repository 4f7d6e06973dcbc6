package io.zeph.server.internal.storage.index;

import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the index stores beside the records: digests, and the sums that roll-up has left. */
final class DigestStore {
  /** Keeps a digest well below Kafka's limit for a changelog record. */
  static final int MAX_BORDERS = 4096;

  /** The sum of all records that belong to a block, which form one unbroken chain. */
  record Digest(long block, RangeSum sum) {}

  /** Stands in for records, and belongs to its last tick as they do. */
  record RolledUp(RangeSum sum) {}

  private final Table<Digest> digests;
  private final Table<RolledUp> rolled;

  DigestStore(Store store) {
    digests = new Table<>(store, FormatId.DIGEST, Digest.class);
    rolled = new Table<>(store, FormatId.ROLLED_UP_SUM, RolledUp.class);
  }

  void put(String stream, int level, Digest digest) {
    digests.put(key(stream, level, digest.block()), digest);
  }

  void delete(String stream, int level, long block) {
    digests.delete(key(stream, level, block));
  }

  /** Visits the digests of the blocks {@code [first, end)}, and says whether it saw them all. */
  boolean scan(String stream, int level, long first, long end, Table.Visitor<Digest> visitor) {
    return first >= end
        || digests.scan(key(stream, level, first), key(stream, level, end - 1), visitor);
  }

  /** Deletes up to so many digests that hold any of a range, and says whether that was all. */
  boolean deleteDigests(String stream, TickRange range, int most) {
    int left = most;
    for (int level = 1; level <= Levels.TOP && !range.isEmpty(); level++) {
      List<Long> blocks = new ArrayList<>();
      int limit = left;
      boolean all =
          scan(
              stream,
              level,
              Levels.block(level, range.from()),
              Levels.block(level, range.until() - 1) + 1,
              digest -> blocks.add(digest.block()) && blocks.size() < limit);
      for (long block : blocks) {
        delete(stream, level, block);
      }
      left -= blocks.size();
      if (!all) {
        return false;
      }
    }
    return true;
  }

  void putRolledUp(String stream, RangeSum sum) {
    rolled.put(Key.of(stream).and(sum.untilTick() - 1), new RolledUp(sum));
  }

  /** Visits the sums that belong to the ticks {@code [from, until)}. */
  boolean scanRolledUp(String stream, long from, long until, Table.Visitor<RangeSum> visitor) {
    return from >= until
        || rolled.scan(
            Key.of(stream).and(from),
            Key.of(stream).and(until - 1),
            each -> visitor.visit(each.sum()));
  }

  /** The sum that holds a tick, if there is one. */
  Optional<RangeSum> rolledUpAt(String stream, long tick) {
    List<RangeSum> next = new ArrayList<>(1);
    scanRolledUp(stream, tick, TickRange.END, sum -> !next.add(sum));
    return next.stream().filter(sum -> sum.fromTick() <= tick).findAny();
  }

  /** Deletes up to so many sums that belong to a range, and says whether that was all. */
  boolean deleteRolledUp(String stream, TickRange range, int most) {
    List<Long> ticks = new ArrayList<>();
    boolean all =
        scanRolledUp(
            stream,
            range.from(),
            range.until(),
            sum -> ticks.add(sum.untilTick() - 1) && ticks.size() < most);
    ticks.forEach(tick -> rolled.delete(Key.of(stream).and(tick)));
    return all;
  }

  private static Key key(String stream, int level, long block) {
    return Key.of(stream).and(level).and(block);
  }
}
