package io.zeph.benchmarks.restore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.cli.internal.deployment.TopicReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;

/** Waits for rows as any consumer would, and checks them against the plain readings. */
final class Rows {
  static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final ObjectMapper JSON = new ObjectMapper();

  private final TopicReader results;
  private final Queue<byte[]> unread = new ArrayDeque<>();
  private long lastSecond;

  Rows(TopicReader results) {
    this.results = results;
  }

  /** Passes over the live rows, up to the one whose window holds this time. */
  void skipUntil(Instant time) throws IOException {
    while (lastSecond < time.getEpochSecond()) {
      lastSecond = secondOf(next(LiveMeters.NAME));
    }
  }

  /** The same, but each window must have one row, with the right total. */
  void checkUntil(Instant time) throws IOException {
    while (lastSecond < time.getEpochSecond()) {
      JsonNode row = next(LiveMeters.NAME);
      lastSecond++;
      if (secondOf(row) != lastSecond) {
        throw new IllegalStateException("a row is missing or doubled before " + row);
      }
      requireTotal(row, BigDecimal.valueOf(LiveMeters.total(lastSecond)));
    }
  }

  /** For a query of one row, after the live rows. */
  void checkOnly(String query, BigDecimal total) throws IOException {
    unread.clear();
    requireTotal(next(query), total);
  }

  private JsonNode next(String query) throws IOException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (unread.isEmpty()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("no row of " + query + " has come; see the servers' logs");
      }
      unread.addAll(results.poll(query));
    }
    return JSON.readTree(unread.remove());
  }

  private static long secondOf(JsonNode row) {
    return Instant.parse(row.get("window_start").asText()).getEpochSecond();
  }

  private static void requireTotal(JsonNode row, BigDecimal total) {
    if (row.path("total").decimalValue().compareTo(total) != 0) {
      throw new IllegalStateException("the total should be " + total + " in " + row);
    }
  }
}
