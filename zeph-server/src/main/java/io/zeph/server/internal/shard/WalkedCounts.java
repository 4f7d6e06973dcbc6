package io.zeph.server.internal.shard;

import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.CountSum;
import io.zeph.shared.internal.message.SummedCounts;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the encrypted counts of the records that a {@link ChainWalk} takes, with their MACs, so
 * that the controller can verify them.
 */
final class WalkedCounts {
  private final int width;
  private final CountSum pending;
  private final CountSum total;

  /** Goes on from an earlier sum, unless the owner has described the epoch anew since. */
  WalkedCounts(StreamShape.Layout epoch, @Nullable SummedCounts earlier) {
    CountLayout layout = epoch.counts();
    this.width = epoch.width();
    this.pending = new CountSum(layout);
    this.total = new CountSum(layout);
    if (earlier != null && earlier.low().length() == layout.size()) {
      total.add(earlier);
    }
  }

  /** False for a record that was stored under another description of its epoch. */
  boolean add(CipherRecord record) {
    boolean fits = record.values().length() == width && !record.macs().isEmpty();
    if (fits) {
      pending.add(record);
    }
    return fits;
  }

  void reachBorder() {
    total.drain(pending);
  }

  SummedCounts upToBorder() {
    return total.toSummed();
  }

  /** How many values it holds in memory. */
  int size() {
    return 6 * total.size();
  }
}
