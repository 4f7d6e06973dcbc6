package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Store;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Kafka Streams store, whose changelog is part of the task's transaction. */
final class KafkaStore implements Store {
  /**
   * Kafka Streams gives RocksDB no end for a range, so a scan passes over every deleted key up to
   * the next live one, even in another table. A table of the records' store that has deletions
   * therefore starts with a fence: a live key of its letter alone.
   */
  private static final int FENCE_LENGTH = 1;

  private final KeyValueStore<Bytes, byte[]> store;
  private final boolean needsFences;
  private final BitSet fenced = new BitSet();

  KafkaStore(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
    this.needsFences = store.name().equals(Wiring.RECORDS);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return store.get(Bytes.wrap(key));
  }

  @Override
  public void put(byte[] key, byte[] value) {
    store.put(Bytes.wrap(key), value);
  }

  @Override
  public void delete(byte[] key) {
    if (needsFences && !fenced.get(Byte.toUnsignedInt(key[0]))) {
      fenced.set(Byte.toUnsignedInt(key[0]));
      put(Arrays.copyOf(key, FENCE_LENGTH), new byte[0]);
    }
    // Unlike delete, this does not read the old value first.
    store.put(Bytes.wrap(key), null);
  }

  @Override
  public void scan(byte[] first, byte[] last, Visitor visitor) {
    if (Arrays.compareUnsigned(first, last) > 0) {
      return;
    }
    try (KeyValueIterator<Bytes, byte[]> entries =
        store.range(Bytes.wrap(first), Bytes.wrap(last))) {
      boolean more = true;
      while (more && entries.hasNext()) {
        KeyValue<Bytes, byte[]> entry = entries.next();
        byte[] key = entry.key.get();
        more = (needsFences && key.length == FENCE_LENGTH) || visitor.visit(key, entry.value);
      }
    }
  }
}
