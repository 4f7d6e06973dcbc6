package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.utils.Utils;

/** The partition counts that decide where streams and controllers live. They never change. */
public record Partitions(int records, int requests) {
  /** Where Kafka's Java producer puts a record keyed by this stream's id. */
  public int ofStream(String stream) {
    return Utils.toPositive(Utils.murmur2(stream.getBytes(StandardCharsets.UTF_8))) % records;
  }

  /** Remembers the counts, and refuses state that was stored under others. */
  public void pin(Store store) {
    Table<Partitions> table = new Table<>(store, "partition counts", 'l', Partitions.class);
    Partitions stored = table.get(Key.of("")).orElse(null);
    if (stored == null) {
      table.put(Key.of(""), this);
    } else if (!stored.equals(this)) {
      throw new ZephException(
          "the records and requests topics had %d and %d partitions, and must keep them"
              .formatted(stored.records, stored.requests));
    }
  }

  public int ofController(Bytes controller) {
    return Topics.requestPartition(controller, requests);
  }
}
