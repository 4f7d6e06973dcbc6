package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads every row of one query, and holds it against the plaintext. */
final class Witness implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int POPULATION = -1;

  /** What a row is about. The meter is {@link #POPULATION} unless each stream has a row. */
  private record Subject(long windowStart, int meter) {}

  /** A row, and when a consumer got it. */
  record Seen(long windowStart, JsonNode row, long at) {
    boolean isReleased() {
      return row.get("status").asText().equals("released");
    }

    int contributors() {
      return row.path("contributors").asInt();
    }

    /** Whether it counts every reading that its live streams can have. */
    boolean isFull() {
      int streams = row.has("meter") ? 1 : Workload.STREAMS;
      return row.path("readings").asInt() == streams * Workload.SLOTS_PER_WINDOW;
    }

    long delay() {
      return at - windowStart - Workload.WINDOW_MILLIS;
    }

    private Subject subject() {
      return new Subject(windowStart, row.path("meter").asInt(POPULATION));
    }
  }

  private final Query query;
  private final Readings readings;
  private final List<Seen> rows = new CopyOnWriteArrayList<>();
  private volatile boolean closed;
  private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);

  Witness(Query query, Readings readings) {
    this.query = query;
    this.readings = readings;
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

  /** Describes each window from one start up to another whose latest row is absent or fails. */
  List<String> shortfalls(long from, long until, Predicate<Seen> test) {
    Map<Subject, Seen> latest = new HashMap<>();
    rowsFrom(from).forEach(seen -> latest.put(seen.subject(), seen));
    List<String> found = new ArrayList<>();
    for (long start = from; start < until; start += Workload.WINDOW_MILLIS) {
      for (int meter : query == Query.BILLS ? Query.BILLED : List.of(POPULATION)) {
        Seen seen = latest.get(new Subject(start, meter));
        if (seen == null || !test.test(seen)) {
          found.add(
              "%s at %s, meter %d: %s"
                  .formatted(query.id(), Instant.ofEpochMilli(start), meter, describe(seen)));
        }
      }
    }
    return found;
  }

  void verify() {
    rowsFrom(0).stream()
        .collect(Collectors.groupingBy(Seen::subject))
        .values()
        .forEach(this::verifySequence);
  }

  @Override
  public void close() {
    closed = true;
    reading.join();
  }

  private static String describe(Seen seen) {
    if (seen == null) {
      return "no row";
    }
    return seen.isReleased()
        ? seen.row().get("readings") + " readings of " + seen.contributors() + " streams"
        : seen.row().get("reason").asText();
  }

  /** Only a window's first row may be withheld, and only revisions follow a released one. */
  private void verifySequence(List<Seen> sequence) {
    Set<Integer> before = Set.of();
    for (int i = 0; i < sequence.size(); i++) {
      Seen seen = sequence.get(i);
      assertThat(seen.row().path("revision").asInt(-1))
          .as("the revision of row %d of %s", i, sequence)
          .isEqualTo(query.emitsChanges ? i : -1);
      if (!seen.isReleased()) {
        assertThat(i).as("the place of a withheld row in %s", sequence).isZero();
        assertThat(sequence.size() == 1 || seen.row().has("retry_until"))
            .as("the recovery of %s was announced", sequence)
            .isTrue();
        continue;
      }
      assertThat(before.isEmpty() || query.emitsChanges)
          .as("%s has one released row", sequence)
          .isTrue();
      Set<Integer> counted = verifyValues(seen);
      assertThat(counted)
          .as("the streams of row %d of %s, which must add a floor's worth", i, sequence)
          .containsAll(before)
          .hasSizeGreaterThanOrEqualTo(before.size() + query.floor);
      before = counted;
    }
  }

  /**
   * Returns the streams that a row counts. A killed meter may lose readings that it had not
   * reported as delivered, and no others.
   */
  private Set<Integer> verifyValues(Seen seen) {
    long window = seen.windowStart() / Workload.WINDOW_MILLIS;
    long total = 0;
    int count = 0;
    Set<Integer> streams = new TreeSet<>();
    for (int stream : query.streams()) {
      long counted = seen.row().get(query.bits(stream)).asLong();
      if (counted == 0) {
        continue;
      }
      assertThat(counted & ~readings.accepted(stream, window))
          .as("readings of %d invented in %s", stream, seen)
          .isZero();
      assertThat(readings.delivered(stream, window) & ~counted)
          .as("readings of %d lost in %s", stream, seen)
          .isZero();
      streams.add(stream);
      count += Long.bitCount(counted);
      for (int slot : BitSet.valueOf(new long[] {counted}).stream().toArray()) {
        total += Workload.level(stream, window * Workload.SLOTS_PER_WINDOW + slot);
      }
    }
    assertThat(seen.row().get("total").asLong()).as("the total of %s", seen).isEqualTo(total);
    assertThat(seen.row().get("readings").asInt()).as("the count of %s", seen).isEqualTo(count);
    assertThat(streams).as("the streams of %s", seen).hasSize(seen.contributors());
    if (query == Query.BILLS) {
      assertThat(streams).as("the stream of %s", seen).containsExactly(seen.subject().meter());
    }
    return streams;
  }

  private void read(Map<String, Object> kafka, Topics topics) {
    try (TopicReader reader = TopicReader.fromStart(kafka, topics.results())) {
      while (!closed) {
        for (byte[] value : reader.poll(query.id())) {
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
