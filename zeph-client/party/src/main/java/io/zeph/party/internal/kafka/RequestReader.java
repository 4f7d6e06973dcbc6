package io.zeph.party.internal.kafka;

import io.zeph.party.internal.runtime.PartyRuntime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the partitions of its topic that a party needs, from where its ledger says. */
final class RequestReader {
  /** Messages, and the offsets that follow them. */
  record Batch(List<byte[]> messages, Map<Integer, Long> nextOffsets) {
    static final Batch EMPTY = new Batch(List.of(), Map.of());
  }

  private static final Logger LOG = LoggerFactory.getLogger(RequestReader.class);

  private final Map<TopicPartition, Long> reported = new HashMap<>();
  private final PartyRuntime<?> party;
  private final Brokers brokers;
  private final Consumer<byte[], byte[]> consumer;

  /** Where the backlog ends, in each partition that still has one. Null until it is looked up. */
  private @Nullable Map<TopicPartition, Long> backlogEnds;

  RequestReader(PartyRuntime<?> party, Brokers brokers) {
    this.party = party;
    this.brokers = brokers;
    this.consumer = brokers.consumer();
  }

  /**
   * Joins the partitions of new owners at their ends. No plan can list a stream before its
   * annotation is sent, so this comes first.
   */
  void follow() {
    Set<TopicPartition> needed =
        party.requestPartitions(brokers.requestPartitions()).stream()
            .map(number -> new TopicPartition(brokers.requests(), number))
            .collect(Collectors.toSet());
    Set<TopicPartition> joined = new HashSet<>(needed);
    joined.removeAll(consumer.assignment());
    if (joined.isEmpty()) {
      return;
    }
    Map<Integer, Long> positions = party.positions();
    List<TopicPartition> unread =
        joined.stream().filter(partition -> !positions.containsKey(partition.partition())).toList();
    Map<Integer, Long> ends = new HashMap<>();
    consumer
        .endOffsets(unread, brokers.timeout())
        .forEach((partition, end) -> ends.put(partition.partition(), end));
    party.follow(ends);
    positions.putAll(ends);
    consumer.assign(needed);
    for (TopicPartition partition : joined) {
      consumer.seek(partition, Objects.requireNonNull(positions.get(partition.partition())));
    }
  }

  /** Makes the next {@link #follow} go back to what the party has finished with. */
  void rewind() {
    consumer.assign(List.of());
    reported.clear();
    onOutage();
  }

  /** Makes all that the topic holds at the next poll the backlog. */
  void onOutage() {
    backlogEnds = null;
  }

  /** Later messages do not count, so that steady traffic cannot keep a party behind. */
  boolean isBehind() {
    return !isIdle() && (backlogEnds == null || !backlogEnds.isEmpty());
  }

  boolean isIdle() {
    return consumer.assignment().isEmpty();
  }

  Batch poll(Duration wait) {
    if (backlogEnds == null) {
      backlogEnds = new HashMap<>(consumer.endOffsets(consumer.assignment(), brokers.timeout()));
    }
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(wait);
    } catch (OffsetOutOfRangeException gap) {
      LOG.warn(
          "Kafka has deleted requests before the {} read them, from {} on",
          party.role(),
          gap.offsetOutOfRangePartitions());
      party.onLoss();
      consumer.seekToBeginning(gap.partitions());
      onOutage();
      return Batch.EMPTY;
    }
    Map<Integer, Long> next = new HashMap<>();
    List<byte[]> messages = new ArrayList<>(records.count());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      messages.add(record.value() == null ? new byte[0] : record.value());
      next.put(record.partition(), record.offset() + 1);
    }
    consumer.assignment().forEach(partition -> addPosition(partition, next));
    backlogEnds
        .entrySet()
        .removeIf(end -> reported.getOrDefault(end.getKey(), 0L) >= end.getValue());
    return new Batch(messages, next);
  }

  /** It lies beyond the last message by the markers of transactions, which expire like messages. */
  private void addPosition(TopicPartition partition, Map<Integer, Long> next) {
    try {
      Long position = consumer.position(partition, Duration.ZERO);
      if (!position.equals(reported.put(partition, position))) {
        next.put(partition.partition(), position);
      }
    } catch (TimeoutException | WakeupException e) {
      // The consumer is looking it up, and the messages in hand must not be lost over that.
      LOG.debug("No position in {} yet", partition, e);
    }
  }

  /** Throws if the brokers do not answer, which a poll never does. */
  void probe() {
    consumer.endOffsets(
        isIdle() ? Set.of(new TopicPartition(brokers.requests(), 0)) : consumer.assignment(),
        brokers.timeout());
  }

  long lag() {
    return consumer.assignment().stream()
        .mapToLong(partition -> consumer.currentLag(partition).orElse(0))
        .sum();
  }
}
