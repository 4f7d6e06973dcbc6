package io.zeph.cli.internal.server;

import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads a query's last rows from its topic, so that any instance can answer for any query. */
final class RecentResults {
  /** Queries share a topic. A row that is further back than this is not recent. */
  private static final long MAX_LOOK_BACK = 1_000_000;

  private static final long MAX_BYTES = 32 << 20;
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Windows whose tokens were due when a query ended still get their rows. */
  private static final Duration AFTER_END = Duration.ofMinutes(5);

  /** The rows under a name that pass a test, of a query that may have ended long ago. */
  record Wanted(
      String topic,
      String query,
      Predicate<ConsumerRecord<String, byte[]>> test,
      @Nullable Instant endedBy) {
    boolean takes(ConsumerRecord<String, byte[]> row) {
      return query.equals(row.key()) && row.value() != null && test.test(row);
    }
  }

  /** Rows, oldest first, and where the next ones will be. */
  record Page(List<byte[]> rows, Cursor end) {}

  private final Map<String, Object> client;

  RecentResults(Map<String, String> kafka) {
    this.client = new HashMap<>(ServerClients.reader(Map.copyOf(kafka)));
    // Closing a consumer waits for its last fetch, which finds nothing at the topic's end.
    client.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
  }

  /** One reader runs at a time, which bounds memory. */
  synchronized Page read(Wanted wanted, int limit, Cursor after) {
    String topic = wanted.topic();
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(client, new StringDeserializer(), new ByteArrayDeserializer())) {
      Tail tail = new Tail(consumer, wanted, limit);
      List<Long> ends = new ArrayList<>();
      int partitions = consumer.partitionsFor(topic).size();
      for (int partition = 0; partition < partitions; partition++) {
        ends.add(tail.search(new TopicPartition(topic, partition), after.offset(partition)));
      }
      return new Page(tail.rows, new Cursor(ends));
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, client);
    }
  }

  /** Walks backwards in steps that grow. */
  private static final class Tail {
    private final KafkaConsumer<String, byte[]> consumer;
    private final Wanted wanted;

    private final int limit;
    private final long deadline = System.nanoTime() + TIMEOUT.toNanos();
    private final List<byte[]> rows = new ArrayList<>();
    private long roomBytes = MAX_BYTES;

    Tail(KafkaConsumer<String, byte[]> consumer, Wanted wanted, int limit) {
      this.consumer = consumer;
      this.wanted = wanted;

      this.limit = limit;
    }

    /** Returns the partition's end. */
    long search(TopicPartition partition, long unread) {
      consumer.assign(List.of(partition));
      consumer.seekToEnd(List.of(partition));
      long end = consumer.position(partition);
      consumer.seekToBeginning(List.of(partition));
      long first = Math.max(consumer.position(partition), unread);
      searchBack(partition, Math.max(first, end - MAX_LOOK_BACK), end);
      Instant endedBy = wanted.endedBy();
      if (endedBy != null && end - MAX_LOOK_BACK > first) {
        // However much other queries have written since, an ended one's last rows stay in reach.
        OffsetAndTimestamp later =
            consumer
                .offsetsForTimes(Map.of(partition, endedBy.plus(AFTER_END).toEpochMilli()))
                .get(partition);
        long until = Math.min(end - MAX_LOOK_BACK, later == null ? end : later.offset());
        searchBack(partition, Math.max(first, until - MAX_LOOK_BACK), until);
      }
      return end;
    }

    private void searchBack(TopicPartition partition, long first, long end) {
      long until = end;
      for (long step = 2L * limit;
          until > first && rows.size() < limit && roomBytes > 0;
          step *= 4) {
        long from = Math.max(first, until - step);
        rows.addAll(0, lastBetween(partition, from, until));
        until = from;
      }
    }

    private Deque<byte[]> lastBetween(TopicPartition partition, long from, long until) {
      Deque<byte[]> found = new ArrayDeque<>();
      boolean full = false;
      consumer.seek(partition, from);
      while (consumer.position(partition) < until) {
        if (System.nanoTime() - deadline > 0) {
          throw new ZephException("reading the topic " + partition.topic() + " takes too long");
        }
        for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
          if (record.offset() < until && wanted.takes(record)) {
            found.addLast(record.value());
            roomBytes -= record.value().length;
            while (rows.size() + found.size() > limit || roomBytes < 0) {
              roomBytes += found.removeFirst().length;
              full = true;
            }
          }
        }
      }
      // Older rows must not be added once one has been dropped: they would hide a hole.
      roomBytes = full ? 0 : roomBytes;
      return found;
    }
  }
}
