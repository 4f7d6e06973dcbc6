package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The plaintext oracle: it hears the meters, reads every row, and holds one against the other. */
final class Witness implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  enum Fate {
    OFFERED,
    REFUSED,
    DELIVERED
  }

  /** A row, and when a consumer got it. */
  record Seen(long windowStart, JsonNode row, long at) {
    boolean isReleased() {
      return row.get("status").asText().equals("released");
    }

    int contributors() {
      return row.path("contributors").asInt();
    }

    boolean isFull() {
      return contributors() == Workload.STREAMS;
    }

    long delay() {
      return at - windowStart - Workload.WINDOW_MILLIS;
    }
  }

  private record Place(Fate fate, int stream, long window) {}

  private final Map<Place, Long> slots = new ConcurrentHashMap<>();
  private final List<Seen> rows = new CopyOnWriteArrayList<>();
  private volatile boolean closed;
  private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);

  void hear(String line) {
    String[] words = line.split(" ", -1);
    long slot = Long.parseLong(words[2]);
    Place place =
        new Place(
            Fate.valueOf(words[0]), Integer.parseInt(words[1]), slot / Workload.SLOTS_PER_WINDOW);
    slots.merge(place, Workload.bit(slot), (a, b) -> a | b);
  }

  void follow(Map<String, Object> kafka, Topics topics) {
    reading =
        CompletableFuture.runAsync(() -> read(kafka, topics), task -> new Thread(task).start());
  }

  /** The rows of the windows that start at a time or later, in the order of their arrival. */
  List<Seen> rowsFrom(long millis) {
    if (reading.isDone()) {
      reading.join();
    }
    return rows.stream().filter(seen -> seen.windowStart() >= millis).toList();
  }

  /** Whether every window that starts before a time has a row. */
  boolean isCompleteUntil(long millis) {
    LongSummaryStatistics starts =
        rowsFrom(0).stream()
            .mapToLong(Seen::windowStart)
            .filter(start -> start < millis)
            .distinct()
            .summaryStatistics();
    return starts.getCount() > 0
        && starts.getMin() + starts.getCount() * Workload.WINDOW_MILLIS >= millis;
  }

  void verify() {
    assertThat(rowsFrom(0)).map(Seen::windowStart).as("windows with a row").doesNotHaveDuplicates();
    rows.stream().filter(Seen::isReleased).forEach(this::verify);
  }

  @Override
  public void close() {
    closed = true;
    reading.join();
  }

  /** A killed meter may lose readings that it had not reported as delivered, and no others. */
  private void verify(Seen seen) {
    long window = seen.windowStart() / Workload.WINDOW_MILLIS;
    long total = 0;
    int readings = 0;
    int contributors = 0;
    for (int stream = 0; stream < Workload.STREAMS; stream++) {
      long counted = seen.row().get("slots" + stream).asLong();
      if (counted == 0) {
        continue;
      }
      long accepted = slots(Fate.OFFERED, stream, window) & ~slots(Fate.REFUSED, stream, window);
      assertThat(counted & ~accepted).as("readings of %d invented in %s", stream, seen).isZero();
      assertThat(slots(Fate.DELIVERED, stream, window) & ~counted)
          .as("readings of %d lost in %s", stream, seen)
          .isZero();
      contributors++;
      readings += Long.bitCount(counted);
      for (int slot : BitSet.valueOf(new long[] {counted}).stream().toArray()) {
        total += Workload.level(stream, window * Workload.SLOTS_PER_WINDOW + slot);
      }
    }
    assertThat(seen.row().get("total").asLong()).as("the total of %s", seen).isEqualTo(total);
    assertThat(seen.row().get("readings").asInt()).as("the count of %s", seen).isEqualTo(readings);
    assertThat(seen.contributors())
        .as("%s", seen)
        .isEqualTo(contributors)
        .isGreaterThanOrEqualTo(Workload.FLOOR);
  }

  private long slots(Fate fate, int stream, long window) {
    return slots.getOrDefault(new Place(fate, stream, window), 0L);
  }

  private void read(Map<String, Object> kafka, Topics topics) {
    try (TopicReader reader = TopicReader.fromStart(kafka, topics.results())) {
      while (!closed) {
        for (byte[] value : reader.poll("q")) {
          JsonNode row = JSON.readTree(value);
          long start = Instant.parse(row.get("window_start").asText()).toEpochMilli();
          rows.add(new Seen(start, row, System.currentTimeMillis()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
