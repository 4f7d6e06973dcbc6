package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.reader.HistoryReader;
import io.zeph.tests.oracle.Datasets;
import io.zeph.tests.oracle.Oracle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A replay of the London homes is kept, and each later command starts it again from its folder. */
@Timeout(400)
class LondonHistoryTest {
  private static final Path EXAMPLES = Path.of("..", "examples", "smart-meter");
  private static final Duration DAY = Duration.ofDays(1);

  @TempDir Path folder;

  @Test
  void homeReadsItsOwnDays_andAGranteeOnlyTheGrantedOnes() throws Exception {
    List<Oracle.Sample> london = Datasets.london();
    String home = london.get(0).owner();
    SortedMap<Instant, Oracle> days =
        Oracle.byWindow(london.stream().filter(each -> each.owner().equals(home)).toList(), DAY);
    Path data = folder.resolve("data");
    zeph(
            "replay",
            "--data-dir",
            data,
            "--format",
            "jsonl",
            "--schema",
            EXAMPLES.resolve("schema.yaml"),
            "--policy",
            EXAMPLES.resolve("policy.yaml"),
            "--query",
            EXAMPLES.resolve("daily.sql"),
            "--input",
            Datasets.file("london-smart-meters/readings.csv"),
            "--id-column",
            "home",
            "--time-column",
            "time")
        .rows();

    check(history(home, days.firstKey(), days.lastKey().plus(DAY)).rows(), days);

    Path key = Files.writeString(folder.resolve("doctor.key"), HistoryReader.newKey());
    Instant from = days.firstKey().plus(DAY.multipliedBy(3));
    Instant until = from.plus(DAY.multipliedBy(4));
    zeph(
            "grant",
            "create",
            home,
            "november",
            "--data-dir",
            data,
            "--format",
            "jsonl",
            "--to",
            HistoryReader.publicKey(Files.readString(key)),
            "--stream",
            home,
            "--attribute",
            "kwh",
            "--resolution",
            "1d",
            "--from",
            from,
            "--until",
            until)
        .rows();

    check(history(home, from, until, "--key", key).rows(), days.subMap(from, until));
    ZephProcess beyond = history(home, from, until.plus(DAY), "--key", key);
    assertThat(beyond.code()).isEqualTo(3);
    assertThat(beyond.err()).contains("no grant opens kwh", "until " + until + " in windows of 1d");
    assertThat(beyond.out()).isEmptyFile();
  }

  private static void check(List<JsonNode> rows, SortedMap<Instant, Oracle> days) {
    assertThat(rows)
        .map(row -> Instant.parse(row.get("window_start").asText()))
        .containsExactlyElementsOf(days.keySet());
    for (JsonNode row : rows) {
      Oracle day = days.get(Instant.parse(row.get("window_start").asText()));
      assertThat(row.fieldNames())
          .toIterable()
          .containsExactly("window_start", "window_end", "status", "total", "n", "verified");
      assertThat(row.get("verified").asBoolean()).isTrue();
      assertThat(row.get("total").decimalValue()).isEqualByComparingTo(day.sum());
      assertThat(row.get("n").asLong()).isEqualTo(day.count());
    }
  }

  private ZephProcess history(String home, Instant from, Instant until, Object... more)
      throws Exception {
    Stream<Object> fixed =
        Stream.of(
            "history",
            "--data-dir",
            folder.resolve("data"),
            "--stream",
            home,
            "--from",
            from,
            "--until",
            until,
            "--query",
            EXAMPLES.resolve("daily.sql"),
            "--format",
            "jsonl");
    return ZephProcess.run(folder, Stream.concat(fixed, Stream.of(more)));
  }

  private ZephProcess zeph(Object... arguments) throws Exception {
    return ZephProcess.run(folder, Stream.of(arguments));
  }
}
