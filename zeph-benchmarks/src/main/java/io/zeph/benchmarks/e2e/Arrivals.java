package io.zeph.benchmarks.e2e;

import io.zeph.server.internal.kafka.ServerClients;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads committed rows as any consumer would, and notes when each became readable. */
final class Arrivals implements AutoCloseable {
  private static final long PATIENCE_SECONDS = 120;

  private record Arrival(String query, String json, long systemMillis) {}

  private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  private final Thread thread;
  private volatile boolean closed;

  Arrivals(Map<String, Object> kafka, String topic) {
    thread = new Thread(() -> follow(kafka, topic), "results");
    thread.start();
  }

  /**
   * Waits for so many rows, and gives them to a check. Returns the time of each window's last row.
   */
  List<Long> await(Playback playback, long rows, RowCheck check)
      throws IOException, InterruptedException {

    SortedMap<Long, Long> lastArrival = new TreeMap<>();
    for (long seen = 0; seen < rows; seen++) {
      Arrival arrival = arrivals.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
      if (arrival == null) {
        throw new IllegalStateException("only " + seen + " of " + rows + " rows have come");
      }
      lastArrival.put(
          check.add(arrival.query(), arrival.json()), playback.timeAt(arrival.systemMillis()));
    }

    return List.copyOf(lastArrival.values());
  }

  @Override
  public void close() {
    closed = true;
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow(Map<String, Object> kafka, String topic) {
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            ServerClients.reader(kafka), new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      while (!closed) {
        for (ConsumerRecord<String, String> row : consumer.poll(Duration.ofMillis(100))) {
          arrivals.add(new Arrival(row.key(), row.value(), System.currentTimeMillis()));
        }
      }
    }
  }
}
