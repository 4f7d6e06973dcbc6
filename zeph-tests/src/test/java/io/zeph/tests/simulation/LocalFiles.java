package io.zeph.tests.simulation;

import io.zeph.server.internal.runtime.Stamp;
import io.zeph.tests.world.MemoryStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A store's files as of their last flush, and what its changelog can still tell them. Compaction
 * keeps the last value of each key, and drops a tombstone some time after it was written.
 */
final class LocalFiles {
  /** Scaled down from Kafka's days, so that a run is long enough. */
  static final Duration TOMBSTONE_LIFE = Duration.ofSeconds(20);

  private final MemoryStore store;
  private final NavigableMap<byte[], byte[]> flushed;
  private final long flushedAt;
  private final Map<byte[], Long> deletedAt = new TreeMap<>(Arrays::compareUnsigned);

  LocalFiles(MemoryStore store, long now) {
    this.store = store;
    flushed = new TreeMap<>(store.entries());
    flushedAt = now;
  }

  void onCommit(long now) {
    for (byte[] key : flushed.keySet()) {
      if (store.get(key) == null) {
        deletedAt.putIfAbsent(key, now);
      } else {
        deletedAt.remove(key);
      }
    }
  }

  /**
   * Makes the store what a start would find. Returns false if that discards the files, and so has
   * exactly the changelog's live keys.
   */
  boolean catchUp(long now) {
    if (Stamp.isTooOld(flushedAt, now, TOMBSTONE_LIFE)) {
      return false;
    }
    deletedAt.forEach(
        (key, time) -> {
          if (now - time >= TOMBSTONE_LIFE.toMillis()) {
            store.put(key, flushed.get(key));
          }
        });
    return true;
  }
}
