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
  private final CountLayout layout;
  private final CountSum total;
  private @Nullable CountSum pending;

  /** Goes on from an earlier sum, unless the owner has described the epoch anew since. */
  WalkedCounts(StreamShape.Layout epoch, @Nullable SummedCounts earlier) {
    this.layout = epoch.counts();
    this.width = epoch.width();

    this.total = new CountSum(layout);
    if (earlier != null && earlier.low().length() == layout.size()) {
      total.add(earlier);
    }
  }

  /** False for a record that was stored under another description of its epoch. */
  boolean fits(CipherRecord record) {
    return record.values().length() == width && !record.macs().isEmpty();
  }

  /** Takes a record that ends inside a tick, and counts only once its chain reaches a border. */
  void addInner(CipherRecord record) {
    if (pending == null) {
      pending = new CountSum(layout);
    }
    pending.add(record);
  }

  void reachBorder(CipherRecord last) {
    total.add(last);
    if (pending != null) {
      total.drain(pending);
    }
  }

  SummedCounts upToBorder() {
    return total.toSummed();
  }

  /** How many values it holds in memory. */
  int size() {
    return (pending == null ? 3 : 6) * total.size();
  }
}
