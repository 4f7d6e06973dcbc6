package io.zeph.server.internal.runtime;

import org.jspecify.annotations.Nullable;

/** Where a {@link Machine}'s outgoing messages go. */
public interface Effects {
  /** Sends to a partition or, without one, to the partition of the key. No value deletes a key. */
  void send(String topic, @Nullable Integer partition, String key, byte @Nullable [] value);

  /** Sends a query's row. Where messages have headers, one of them names the launch. */
  default void sendRow(String topic, String query, String launch, byte[] row) {
    send(topic, null, query, row);
  }

  /** Asks for an early commit, since another party waits for what was just sent. */
  void requestCommit();
}
