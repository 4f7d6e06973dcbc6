package io.zeph.tests.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/** Holds the rows of a trial against the plain readings that its meters logged. */
record MeterLogs(Path trial) {
  static final int WINDOW_SECONDS = 10;

  /** The rows in time order, after checking that no window is missing or doubled. */
  List<JsonNode> oneRowForEachWindow() throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    for (String line : Files.readAllLines(trial.resolve("results.jsonl"))) {
      rows.add(new ObjectMapper().readTree(line));
    }
    rows.sort(Comparator.comparingLong(MeterLogs::start));
    assertThat(rows)
        .map(MeterLogs::start)
        .containsExactlyElementsOf(
            LongStream.range(0, rows.size())
                .mapToObj(i -> start(rows.get(0)) + i * WINDOW_SECONDS)
                .toList());
    return rows;
  }

  /** The one of some populations, each a string of homes' letters, whose readings give this row. */
  String populationOf(JsonNode row, List<String> populations) throws IOException {
    for (String homes : populations) {
      List<Long> readings = new ArrayList<>();
      for (String home : homes.split("", homes.length())) {
        readings.addAll(readings(home, start(row)));
      }
      if (row.get("contributors").asInt() == homes.length()
          && row.get("readings").asInt() == readings.size()
          && row.get("total").asLong() == readings.stream().mapToLong(Long::longValue).sum()) {
        return homes;
      }
    }
    throw new AssertionError("no population's readings give " + row);
  }

  static long start(JsonNode row) {
    return Instant.parse(row.get("window_start").asText()).getEpochSecond();
  }

  private List<Long> readings(String home, long windowStart) throws IOException {
    return Files.readAllLines(trial.resolve("homes/home-" + home + ".log")).stream()
        .map(line -> line.split(" ", -1))
        .filter(
            fields -> Long.parseLong(fields[0]) / WINDOW_SECONDS == windowStart / WINDOW_SECONDS)
        .map(fields -> Long.parseLong(fields[1]))
        .toList();
  }
}
