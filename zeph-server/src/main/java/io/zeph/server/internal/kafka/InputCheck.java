package io.zeph.server.internal.kafka;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds messages that Kafka deleted before a task read them. Kafka Streams passes over them in
 * silence, and offsets alone do not show them, since transactions skip offsets too.
 */
final class InputCheck {
  /** Offsets, of which the last is excluded. */
  record Gap(long from, long until) {}

  private final AdminLink kafka;
  private final String group;
  private final TopicPartition input;
  private long readUntil;

  /** {@code readUntil} is the task's own note, since the group's offsets expire in an outage. */
  InputCheck(AdminLink kafka, String group, TopicPartition input, long readUntil) {
    this.kafka = kafka;
    this.group = group;
    this.input = input;
    this.readUntil = readUntil;
  }

  long readUntil() {
    return readUntil;
  }

  /** Once the task has read on, its committed offset may lie beyond a gap. */
  Optional<Gap> run(boolean hasReadOn) {
    KafkaFuture<Long> first = offset(OffsetSpec.earliest());
    long committed = committed();
    long start = kafka.await(first);
    long end = kafka.await(offset(OffsetSpec.latest()));
    if (readUntil > end || committed > end) {
      // The topic was created anew, and nothing says what the old one held.
      boolean known = readUntil <= end;
      readUntil = start;
      return known && hasReadOn ? Optional.empty() : Optional.of(new Gap(start, start));
    }
    long from = hasReadOn ? readUntil : Math.max(readUntil, committed);
    readUntil = Math.max(Math.max(readUntil, committed), start);
    return from < start ? Optional.of(new Gap(from, start)) : Optional.empty();
  }

  private long committed() {
    ListConsumerGroupOffsetsSpec spec =
        new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(input));
    OffsetAndMetadata found =
        kafka
            .await(
                kafka
                    .admin()
                    .listConsumerGroupOffsets(Map.of(group, spec))
                    .partitionsToOffsetAndMetadata(group))
            .get(input);
    return found == null ? 0 : found.offset();
  }

  private KafkaFuture<Long> offset(OffsetSpec which) {
    return kafka
        .admin()
        .listOffsets(Map.of(input, which))
        .partitionResult(input)
        .thenApply(found -> found.offset());
  }
}
