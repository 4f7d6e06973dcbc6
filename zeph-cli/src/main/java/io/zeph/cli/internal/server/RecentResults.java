package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.kafka.ClientSettings;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads a query's last rows from its topic, so that any instance can answer for any query. */
final class RecentResults {
  /** Queries share a topic. A row that is further back than this is not recent. */
  private static final long MAX_LOOK_BACK = 1_000_000;

  private static final long MAX_BYTES = 32 << 20;
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Rows, oldest first, and where the next ones will be. */
  record Page(List<JsonNode> rows, Cursor end) {}

  private final Map<String, Object> client;

  RecentResults(Map<String, String> kafka) {
    this.client = new HashMap<>(ClientSettings.reader(Map.copyOf(kafka)));
    // Closing a consumer waits for its last fetch, which finds nothing at the topic's end.
    client.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
  }

  /** One reader runs at a time, which bounds memory. */
  synchronized Page read(String topic, String query, RowDecoder decoder, int limit, Cursor after) {
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(client, new StringDeserializer(), new ByteArrayDeserializer())) {
      Tail tail = new Tail(consumer, query, limit);
      List<Long> ends = new ArrayList<>();
      int partitions = consumer.partitionsFor(topic).size();
      for (int partition = 0; partition < partitions; partition++) {
        ends.add(tail.search(new TopicPartition(topic, partition), after.offset(partition)));
      }
      return new Page(
          tail.rows.stream().map(decoder::decode).flatMap(Optional::stream).toList(),
          new Cursor(ends));
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, client);
    }
  }

  /** Walks backwards in steps that grow. */
  private static final class Tail {
    private final KafkaConsumer<String, byte[]> consumer;
    private final String query;
    private final int limit;
    private final long deadline = System.nanoTime() + PATIENCE.toNanos();
    private final List<byte[]> rows = new ArrayList<>();
    private long roomBytes = MAX_BYTES;

    Tail(KafkaConsumer<String, byte[]> consumer, String query, int limit) {
      this.consumer = consumer;
      this.query = query;
      this.limit = limit;
    }

    /** Returns the partition's end. */
    long search(TopicPartition partition, long unread) {
      consumer.assign(List.of(partition));
      consumer.seekToEnd(List.of(partition));
      long end = consumer.position(partition);
      long until = end;
      consumer.seekToBeginning(List.of(partition));
      long first = Math.max(consumer.position(partition), Math.max(unread, end - MAX_LOOK_BACK));
      for (long step = 2L * limit;
          until > first && rows.size() < limit && roomBytes > 0;
          step *= 4) {
        long from = Math.max(first, until - step);
        rows.addAll(0, lastBetween(partition, from, until));
        until = from;
      }
      return end;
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
          if (record.offset() < until && query.equals(record.key()) && record.value() != null) {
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
