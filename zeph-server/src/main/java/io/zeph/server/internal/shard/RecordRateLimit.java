package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;

/**
 * How many more records a stream may store before it reaches a later tick. A backlog or a replay
 * advances with every tick, so it is never held up, however fast it comes.
 */
final class RecordRateLimit {
  /** More in one tick would exclude the stream from its window anyway. */
  static final int BURST = ChainWalk.MAX_RECORDS_PER_TICK;

  /** Lets a device go on after its clock was put back. */
  private static final int REFILL_PER_MILLI = 1;

  private long newestTick = -1;
  private long left = BURST;
  private long refilledAt;

  /** Cheap, and so asked before a record's tag is checked. */
  boolean covers(Node head, long now) {
    left = Math.min(BURST, left + Math.max(0, now - refilledAt) * REFILL_PER_MILLI);
    refilledAt = now;
    return left > 0 || head.tick() > newestTick;
  }

  /** Only for a new and authentic record, or anybody could use up a stream's limit. */
  void charge(Node head) {
    left = head.tick() > newestTick ? BURST : left - 1;
    newestTick = Math.max(newestTick, head.tick());
  }
}
