package io.zeph.server.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.runtime.Store;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class KafkaStoreTest {
  @Test
  void deletedRecords_lieBehindAFence_thatNoScanShows() {
    KeyValueStore<Bytes, byte[]> raw = Stores.inMemoryKeyValueStore(Wiring.RECORDS).get();
    Store store = new KafkaStore(raw);
    store.put(new byte[] {'R', 1}, new byte[] {1});
    store.put(new byte[] {'R', 2}, new byte[] {2});

    store.delete(new byte[] {'R', 1});

    List<byte[]> seen = new ArrayList<>();
    store.scan(new byte[] {'Q'}, new byte[] {'S'}, (key, value) -> seen.add(value));
    assertThat(seen).containsExactly(new byte[] {2});
    assertThat(raw.get(Bytes.wrap(new byte[] {'R'}))).isNotNull();
  }
}
