package io.zeph.benchmarks.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.server.internal.kafka.ClientSettings;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads committed rows as any consumer would, and notes when each became readable. */
final class Arrivals implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Noise passes this many widths of its 95% interval less than once in 10^10 draws. */
  private static final int NOISE_WIDTHS = 4;

  private record Arrival(String query, String json, long millis) {}

  private final Queue<Arrival> arrivals = new java.util.concurrent.ConcurrentLinkedQueue<>();
  private final Thread thread;
  private volatile boolean closed;

  Arrivals(Map<String, Object> kafka, String topic) {
    thread = new Thread(() -> follow(kafka, topic), "results");
    thread.start();
  }

  /** Checks every row, and returns each measured window's time from its grace to its last row. */
  List<Long> latencies(Workload workload, long start, boolean noisy) throws IOException {
    SortedMap<Long, Long> lastArrival = new TreeMap<>();
    Map<String, Arrival> released = new HashMap<>();
    for (Arrival arrival : arrivals) {
      JsonNode row = JSON.readTree(arrival.json());
      long window = Instant.parse(row.get("window_start").asText()).toEpochMilli();
      lastArrival.merge(window, arrival.millis(), Math::max);
      if (!row.has("reason")
          && released.put(arrival.query() + window + row.path("STREAM_ID").asText(), arrival)
              != null) {
        throw new IllegalStateException("a window of " + arrival.query() + " has two rows");
      }
    }
    List<Long> latencies = new ArrayList<>();
    for (long window = start; window < workload.endOf(start); window += Workload.WINDOW_MILLIS) {
      check(workload, window, released, noisy);
      latencies.add(
          Objects.requireNonNull(lastArrival.get(window))
              - window
              - Workload.WINDOW_MILLIS
              - Workload.GRACE_MILLIS);
    }
    return latencies.subList(Workload.WARM_WINDOWS, latencies.size());
  }

  /** Returns once no row has come for a while. */
  void awaitQuiet() throws InterruptedException {
    for (int seen = -1; seen != arrivals.size(); Thread.sleep(3000)) {
      seen = arrivals.size();
    }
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

  private static void check(
      Workload workload, long window, Map<String, Arrival> rows, boolean noisy) throws IOException {
    Schema schema = workload.application().schema();
    ReadingEncoder encoder = new ReadingEncoder(schema);
    long[][] own = new long[workload.active()][schema.width()];
    long[] total = new long[schema.width()];
    for (int producer = 0; producer < own.length; producer++) {
      for (long time = window;
          time < window + Workload.WINDOW_MILLIS;
          time += Workload.READING_EVERY_MILLIS) {
        Workload.add(encoder, workload.reading(producer, time), own[producer]);
        Workload.add(encoder, workload.reading(producer, time), total);
      }
    }
    for (BoundQuery query : workload.application().queries()) {
      PlainRows plain = new PlainRows(query);
      String key = Application.nameOf(query) + window;
      for (int producer = 0; Application.isPerStream(query) && producer < own.length; producer++) {
        String id = Workload.id(producer);
        compare(plain.json(id, window, own[producer], 1), rows.get(key + id), false);
      }
      if (!Application.isPerStream(query)) {
        compare(
            plain.json("", window, total, own.length),
            rows.get(key),
            noisy && query.disclosure().noisy());
      }
    }
  }

  private static void compare(String expected, @Nullable Arrival actual, boolean noisy)
      throws IOException {
    if (actual == null
        || !(noisy ? isWithinNoise(expected, actual.json()) : expected.equals(actual.json()))) {
      throw new IllegalStateException(
          "a row is missing or differs from the plain readings': "
              + expected.substring(0, Math.min(200, expected.length())));
    }
  }

  private static boolean isWithinNoise(String expected, String actual) throws IOException {
    JsonNode truth = JSON.readTree(expected);
    JsonNode row = JSON.readTree(actual);
    boolean close = truth.get("contributors").equals(row.get("contributors"));
    for (Map.Entry<String, JsonNode> field : row.get("ci95").properties()) {
      JsonNode value = truth.get(field.getKey());
      for (int i = 0; i < Math.max(1, value.size()); i++) {
        JsonNode interval = value.isArray() ? field.getValue().get(i) : field.getValue();
        double low = interval.get(0).asDouble();
        double high = interval.get(1).asDouble();
        double error = (value.isArray() ? value.get(i) : value).asDouble() - (low + high) / 2;
        close &= Math.abs(error) <= NOISE_WIDTHS * (high - low);
      }
    }
    return close;
  }

  private void follow(Map<String, Object> kafka, String topic) {
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            ClientSettings.reader(kafka), new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      while (!closed) {
        for (ConsumerRecord<String, String> row : consumer.poll(Duration.ofMillis(100))) {
          arrivals.add(new Arrival(row.key(), row.value(), System.currentTimeMillis()));
        }
      }
    }
  }
}
