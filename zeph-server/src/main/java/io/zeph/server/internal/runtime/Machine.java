package io.zeph.server.internal.runtime;

import java.util.Optional;

/**
 * One role of the transformer, as a state machine for one partition. Its stores, its input position
 * and what it sends commit together, and it rebuilds whatever it keeps in memory from its stores.
 */
public interface Machine {
  long NEVER = Long.MAX_VALUE;

  /** Takes any bytes at all, and says why if it sets them aside. */
  Optional<Rejection> handle(byte[] message, long now);

  /** Does the work that is due, in a bounded step. */
  void tick(long now);

  /** When {@link #tick} next has work, which may be in the past or {@link #NEVER}. */
  long dueAt();

  /** Whether all that is due is to send a batch, which is the better for waiting a little. */
  default boolean isOnlyGathering() {
    return false;
  }

  /** Says that Kafka deleted some of its input before it was read. */
  default void onLoss(long now) {}

  /** Says that this process has lost the partition, or is about to build the machine anew. */
  default void close() {}
}
