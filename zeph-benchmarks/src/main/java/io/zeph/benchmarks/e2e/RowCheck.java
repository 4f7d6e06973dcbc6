package io.zeph.benchmarks.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Holds a window's rows against sums of the plain readings. */
final class RowCheck {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Noise passes this many widths of its 95% interval less than once in 10^10 draws. */
  private static final int NOISE_WIDTHS = 4;

  private final Workload workload;

  /** Whether rows have their noise and their suppression, as those of Zeph do. */
  private final boolean protects;

  private final Map<String, String> released = new HashMap<>();

  RowCheck(Workload workload, boolean protects) {
    this.workload = workload;
    this.protects = protects;
  }

  /** Returns the start of the row's window. */
  long add(String query, String json) throws IOException {
    JsonNode row = JSON.readTree(json);
    long window = Instant.parse(row.get("window_start").asText()).toEpochMilli();
    if (!row.has("reason")
        && released.put(query + window + row.path("STREAM_ID").asText(), json) != null) {
      throw new IllegalStateException("a window of " + query + " has two rows");
    }
    return window;
  }

  void verify(Playback playback) throws IOException {
    for (int window = 0; window < workload.windows(); window++) {
      verify(playback.border(window));
    }
  }

  private void verify(long window) throws IOException {
    Schema schema = workload.application().schema();
    ReadingEncoder encoder = new ReadingEncoder(schema);
    long[][] own = new long[workload.active()][schema.width()];
    Words total = Words.EMPTY;
    Map<String, Integer> byOwner = new HashMap<>();
    for (int producer = 0; producer < own.length; producer++) {
      for (long time = 0; time < Workload.WINDOW_MILLIS; time += Workload.READING_EVERY_MILLIS) {
        Workload.add(encoder, workload.reading(producer, window + time), own[producer]);
      }
      total = total.plus(Words.wrap(own[producer]));
      byOwner.merge(workload.owner(producer), 1, Integer::sum);
    }
    for (BoundQuery query : workload.application().queries()) {
      PlainRows plain = new PlainRows(query);
      String key = Application.nameOf(query) + window;
      if (Application.isPerStream(query)) {
        for (int producer = 0; producer < own.length; producer++) {
          String id = workload.stream(producer);
          compare(plain.json(id, window, own[producer], 1), key + id, false);
        }
      } else {
        String expected =
            protects
                ? plain.suppressedJson(window, total.array(), own, byOwner.values())
                : plain.json("", window, total.array(), workload.contributors());
        compare(expected, key, protects && query.disclosure().noisy());
      }
    }
  }

  private void compare(String expected, String key, boolean noisy) throws IOException {
    String actual = released.get(key);
    if (actual == null || !(noisy ? isWithinNoise(expected, actual) : isSame(expected, actual))) {
      throw new IllegalStateException(
          "expected the row %.200s, but got %.200s".formatted(expected, actual));
    }
  }

  /** A plain job has no roster, and so does not say how many it expected. */
  private static boolean isSame(String expected, String actual) throws IOException {
    return JSON.readTree(expected).equals(((ObjectNode) JSON.readTree(actual)).without("expected"));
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
}
