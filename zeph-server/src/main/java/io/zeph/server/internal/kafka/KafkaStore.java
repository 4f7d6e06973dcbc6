package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Store;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Kafka Streams store, whose changelog is part of the task's transaction. */
record KafkaStore(KeyValueStore<Bytes, byte[]> store) implements Store {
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
        more = visitor.visit(entry.key.get(), entry.value);
      }
    }
  }
}
