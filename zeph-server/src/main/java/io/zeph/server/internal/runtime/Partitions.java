package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.utils.Utils;

/** The partition counts that place streams, controllers and plans. They never change. */
public record Partitions(int records, int requests, int replies) {
  /** Where Kafka's Java producer puts a record with this key. */
  public static int ofKey(String key, int partitions) {
    return Utils.toPositive(Utils.murmur2(key.getBytes(StandardCharsets.UTF_8))) % partitions;
  }

  public int ofStream(String stream) {
    return ofKey(stream, records);
  }

  public int ofRoute(String route) {
    return ofKey(route, replies);
  }

  public int ofController(Bytes controller) {
    return Topics.requestPartition(controller, requests);
  }

  /** Remembers the counts, and refuses state that was stored under others. */
  public void pin(Store store) {
    Table<Partitions> table = new Table<>(store, FormatId.PARTITION_COUNTS, Partitions.class);
    Partitions stored = table.get(Key.of("")).orElse(null);
    if (stored == null) {
      table.put(Key.of(""), this);
    } else if (!stored.equals(this)) {
      throw new ZephException(
          "the records, requests and replies topics had %d, %d and %d partitions, and must keep them"
              .formatted(stored.records, stored.requests, stored.replies));
    }
  }
}
