package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.tests.oracle.Datasets;
import io.zeph.tests.oracle.Oracle;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code zeph replay} on real readings, as a process with a heap of 1 GiB, against the oracle. */
@Timeout(300)
class RealDataTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final Path EXAMPLES = Path.of("..", "examples");
  private static final Duration HOUR = Duration.ofHours(1);

  private static List<JsonNode> pairwiseRows;

  @TempDir Path folder;

  @Test
  void london_all336HoursEqualTheOracleInEveryStatistic() throws Exception {
    SortedMap<Instant, Oracle> hours = Oracle.byWindow(Datasets.london(), HOUR);
    List<JsonNode> rows = pairwiseLondon();

    assertThat(rows)
        .hasSize(336)
        .map(RealDataTest::start)
        .containsExactlyElementsOf(hours.keySet());
    for (JsonNode row : rows) {
      checkMoments(row, hours.get(start(row)));
      checkShape(row, hours.get(start(row)), new BigDecimal("0.25"), 80);
    }
  }

  @Test
  void london_underTrustees_givesTheSameRowsAsPairwise() throws Exception {
    Path query = write("q.sql", everyStatistic("kwh", "SmartMeter"));

    List<JsonNode> held =
        replay(
            "--schema",
            EXAMPLES.resolve("smart-meter/schema.yaml"),
            "--policy",
            EXAMPLES.resolve("smart-meter/policy-trustees.yaml"),
            "--query",
            query,
            "--input",
            Datasets.file("london-smart-meters/readings.csv"),
            "--id-column",
            "home",
            "--time-column",
            "time");

    assertThat(held).hasSize(336).noneMatch(row -> row.has("reason")).isEqualTo(pairwiseLondon());
  }

  @Test
  void londonRollUps_allFollowFromTheThreeAcornGroupsThatAreLargeEnough() throws Exception {
    Map<String, String> acorns = Datasets.londonAcorns();
    List<Oracle.Sample> published =
        Datasets.london().stream()
            .filter(sample -> !acorns.get(sample.owner()).equals("ACORN-U"))
            .toList();
    SortedMap<Instant, Oracle> hours = Oracle.byWindow(published, HOUR);
    SortedMap<Instant, Oracle> days = Oracle.byWindow(published, Duration.ofDays(1));

    Map<String, List<JsonNode>> rows =
        byQuery(london(EXAMPLES.resolve("smart-meter/roll-ups.sql")));

    assertThat(rows.get("UseByAcorn")).hasSize(4 * 336);
    for (JsonNode row : rows.remove("UseByAcorn")) {
      String acorn = row.get("acorn").asText();
      Oracle group =
          hours.get(start(row)).where(sample -> acorns.get(sample.owner()).equals(acorn));
      if (acorn.equals("ACORN-U")) {
        assertThat(row.get("reason").asText()).isEqualTo("population_below_minimum");
        assertThat(row.has("total")).isFalse();
      } else {
        assertThat(row.get("total").decimalValue()).isEqualByComparingTo(group.sum());
        assertThat(row.get("contributors").asLong()).isEqualTo(group.owners());
      }
    }
    assertThat(rows.values().stream().flatMap(List::stream))
        .allMatch(row -> row.get("status").asText().equals("partial"));
    Map.of("DailyUse", days, "HourlyUse", hours)
        .forEach(
            (query, windows) -> {
              assertThat(rows.get(query))
                  .map(RealDataTest::start)
                  .containsExactlyElementsOf(windows.keySet());
              rows.get(query)
                  .forEach(
                      row ->
                          assertThat(row.get("total").decimalValue())
                              .isEqualByComparingTo(windows.get(start(row)).sum()));
            });
    assertThat(rows.get("PeakHour"))
        .map(RealDataTest::start)
        .containsExactlyElementsOf(days.keySet());
    for (JsonNode row : rows.get("PeakHour")) {
      Map.Entry<Instant, Oracle> peak =
          Collections.max(
              hours.subMap(start(row), start(row).plus(Duration.ofDays(1))).entrySet(),
              Comparator.comparing(hour -> hour.getValue().sum()));
      assertThat(row.get("peak_hour").asLong()).isEqualTo(peak.getKey().toEpochMilli());
      assertThat(row.get("peak").decimalValue()).isEqualByComparingTo(peak.getValue().sum());
    }
    assertThat(rows.get("SlidingMean"))
        .map(RealDataTest::start)
        .containsExactlyElementsOf(hours.keySet().stream().limit(334).toList());
    for (JsonNode row : rows.get("SlidingMean")) {
      Collection<Oracle> three =
          hours.subMap(start(row), start(row).plus(Duration.ofHours(3))).values();
      checkClose(
          row.get("mean"),
          three.stream().mapToDouble(hour -> hour.sum().doubleValue()).sum()
              / three.stream().mapToLong(Oracle::count).sum());
    }
  }

  @Test
  void londonBills_areExactForTheLocalMonthBesideNoisyHours() throws Exception {
    Path example = EXAMPLES.resolve("smart-meter");
    List<Oracle.Sample> samples = Datasets.london();
    Map<String, List<Oracle.Sample>> homes =
        samples.stream().collect(Collectors.groupingBy(Oracle.Sample::owner));
    SortedMap<Instant, Oracle> hours = Oracle.byWindow(samples, HOUR);
    // With the example's own budget, the noise would hide a wrong total of so few homes.
    String schema =
        Files.readString(example.resolve("schema.yaml")).replace("epsilon: 1,", "epsilon: 500,");
    String queries =
        Files.readString(example.resolve("bills-and-noise.sql"))
            .replace("EPSILON = 0.04", "EPSILON = 20");

    Map<String, List<JsonNode>> rows =
        byQuery(
            replay(
                "--schema", write("s.yaml", schema),
                "--policy", example.resolve("policy-both.yaml"),
                "--query", write("q.sql", queries),
                "--input", Datasets.file("london-smart-meters/readings.csv"),
                "--id-column", "home",
                "--time-column", "time"));

    assertThat(rows.get("MonthlyBill"))
        .map(row -> row.get("home").asText())
        .containsExactlyInAnyOrderElementsOf(homes.keySet());
    for (JsonNode row : rows.get("MonthlyBill")) {
      BigDecimal used = new Oracle(homes.get(row.get("home").asText())).sum();
      assertThat(row.get("window_start").asText()).isEqualTo("2013-11-01T00:00:00Z");
      assertThat(row.get("window_end").asText()).isEqualTo("2013-12-01T00:00:00Z");
      assertThat(row.get("total").decimalValue()).isEqualByComparingTo(used);
      assertThat(row.get("pounds").decimalValue())
          .isEqualByComparingTo(
              used.multiply(new BigDecimal("0.14228")).setScale(2, RoundingMode.HALF_UP));
    }
    List<JsonNode> noisy = rows.get("NoisyHourlyUse");
    assertThat(noisy).map(RealDataTest::start).containsExactlyElementsOf(hours.keySet());
    int covered = 0;
    int exact = 0;
    for (JsonNode row : noisy) {
      BigDecimal truth = hours.get(start(row)).sum();
      JsonNode interval = row.get("ci95").get("total");
      assertThat(interval.get(1).asDouble() - interval.get(0).asDouble()).isLessThan(20);
      covered +=
          interval.get(0).asDouble() <= truth.doubleValue()
                  && truth.doubleValue() <= interval.get(1).asDouble()
              ? 1
              : 0;
      exact += row.get("total").decimalValue().compareTo(truth) == 0 ? 1 : 0;
    }
    // 319 are expected, with a standard deviation of 4.
    assertThat(covered).isGreaterThan(290);
    assertThat(exact).isLessThan(10);
  }

  @Test
  void fitbitAsItIs_hoursWithTwentyDevicesEqualTheOracleAndTheRestAreWithheld() throws Exception {
    SortedMap<Instant, Oracle> hours = Oracle.byWindow(Datasets.fitbit(), HOUR);
    List<JsonNode> rows =
        replay(
            "--schema", EXAMPLES.resolve("fitbit/schema.yaml"),
            "--policy", EXAMPLES.resolve("fitbit/policy.yaml"),
            "--query", write("q.sql", everyStatistic("calories", "Fitbit")),
            "--input", Datasets.file("fitbit-calories/readings.csv"),
            "--id-column", "Id",
            "--time-column", "ActivityHour");

    assertThat(rows).map(RealDataTest::start).containsExactlyElementsOf(hours.keySet());
    assertThat(rows).filteredOn(row -> row.has("reason")).hasSize(18);
    for (JsonNode row : rows) {
      Oracle hour = hours.get(start(row));
      assertThat(row.has("reason")).isEqualTo(hour.owners() < 20);
      if (!row.has("reason")) {
        checkMoments(row, hour);
        checkShape(row, hour, new BigDecimal(25), 40);
      }
    }
  }

  @Test
  void fitbitForTwoDays_underTwoServer_givesTheSameRowsAsPairwise() throws Exception {
    List<String> lines = Files.readAllLines(Datasets.file("fitbit-calories/readings.csv"));
    Path twoDays =
        Files.write(
            folder.resolve("two-days.csv"),
            lines.stream().filter(line -> line.matches("Id,.*|\\d+,4/1[23]/2016 .*")).toList());
    Path query = write("q.sql", everyStatistic("calories", "Fitbit"));
    List<List<JsonNode>> results = new ArrayList<>();
    for (String policy : List.of("policy.yaml", "policy-two-server.yaml")) {
      results.add(
          replay(
              "--schema",
              EXAMPLES.resolve("fitbit/schema.yaml"),
              "--policy",
              EXAMPLES.resolve("fitbit").resolve(policy),
              "--query",
              query,
              "--input",
              twoDays,
              "--id-column",
              "Id",
              "--time-column",
              "ActivityHour"));
    }

    SortedMap<Instant, Oracle> hours = Oracle.byWindow(Datasets.fitbit(), HOUR);
    assertThat(results.get(1))
        .hasSize(48)
        .isEqualTo(results.get(0))
        .allSatisfy(row -> checkMoments(row, hours.get(start(row))));
  }

  @Test
  void fitbitAgainstTheHourOfDay_regressionBucketsAndPredicateEqualTheOracle() throws Exception {
    List<Oracle.Sample> samples = Datasets.fitbit();
    ToLongFunction<Oracle.Sample> hour = sample -> sample.time().atZone(ZoneOffset.UTC).getHour();
    String csv =
        samples.stream()
            .map(
                each ->
                    each.owner()
                        + ","
                        + each.time()
                        + ","
                        + each.value()
                        + ","
                        + hour.applyAsLong(each))
            .collect(Collectors.joining("\n", "id,time,calories,clock\n", "\n"));
    String schema =
        """
        name: Day
        tick: 1h
        maxEventsPerTick: 1
        streamAttributes:
          - {name: calories, type: integer, min: 0, max: 1000, pairedWith: [clock], by: [clock], where: [night]}
          - {name: clock, type: integer, min: 0, max: 23, buckets: {edges: [0, 12, 23]}}
        predicates:
          - {name: night, attribute: clock, in: [0, 1, 2, 3, 4, 5]}
        streamPolicyOptions:
          - {name: aggr, option: aggregate, clients: [10], window: [1d]}
        """;
    String choice = "{option: aggr, clients: 10, window: 1d}";
    String query =
        """
        SELECT REGR_SLOPE(calories, clock) AS slope, REGR_INTERCEPT(calories, clock) AS intercept,
               CORR(calories, clock) AS r, SUM(calories BY clock) AS halves,
               SUM(calories) FILTER (WHERE night) AS asleep
        FROM Day WINDOW TUMBLING (SIZE 1 DAY)
        """;
    List<JsonNode> rows =
        replay(
            "--schema", write("s.yaml", schema),
            "--policy",
                write("p.yaml", "privacyPolicy: {calories: " + choice + ", clock: " + choice + "}"),
            "--query", write("q.sql", query),
            "--input", write("r.csv", csv),
            "--id-column", "id",
            "--time-column", "time");

    SortedMap<Instant, Oracle> days = Oracle.byWindow(samples, Duration.ofDays(1));
    SortedMap<Instant, Oracle> clocks =
        Oracle.byWindow(
            samples.stream()
                .map(
                    each ->
                        new Oracle.Sample(
                            each.owner(), each.time(), BigDecimal.valueOf(hour.applyAsLong(each))))
                .toList(),
            Duration.ofDays(1));
    assertThat(rows).map(RealDataTest::start).containsExactlyElementsOf(days.keySet());
    for (JsonNode row : rows) {
      Oracle day = days.get(start(row));
      Oracle clock = clocks.get(start(row));
      double slope = day.covariance(hour) / clock.variance(false);
      checkClose(row.get("slope"), slope);
      checkClose(
          row.get("intercept"), day.mean().doubleValue() - slope * clock.mean().doubleValue());
      checkClose(
          row.get("r"),
          day.covariance(hour) / Math.sqrt(day.variance(false) * clock.variance(false)));
      Oracle afternoon = day.where(each -> hour.applyAsLong(each) >= 12);
      if (afternoon.count() > 0 && afternoon.owners() < 10) {
        // The morning goes too, since the line gives the whole day's sum.
        assertThat(row.get("halves")).hasToString("[null,null]");
        assertThat(row.get("suppressed")).hasToString("[\"halves\"]");
      } else {
        assertThat(row.get("halves").get(1).decimalValue()).isEqualByComparingTo(afternoon.sum());
      }
      assertThat(row.get("asleep").decimalValue())
          .isEqualByComparingTo(day.where(each -> hour.applyAsLong(each) < 6).sum());
    }
  }

  private static String everyStatistic(String attribute, String schema) {
    return """
    CREATE STREAM Everything AS
    SELECT SUM(@) AS total, COUNT(@) AS n, AVG(@) AS mean, VAR_POP(@) AS vp, VAR_SAMP(@) AS vs,
           STDDEV_POP(@) AS sp, STDDEV_SAMP(@) AS ss, HISTOGRAM(@) AS shape, MIN(@) AS least,
           MAX(@) AS most, RANGE(@) AS reach, MEDIAN(@) AS middle, PERCENTILE(@, 0.9) AS p90,
           MODE(@) AS usual, MOST_FREQUENT(@, 2) AS common
    FROM # WINDOW TUMBLING (SIZE 1 HOUR)
    """
        .replace("@", attribute)
        .replace("#", schema);
  }

  private static void checkMoments(JsonNode row, Oracle oracle) {
    assertThat(row.get("contributors").asLong()).isEqualTo(oracle.owners());
    assertThat(row.get("total").decimalValue()).isEqualByComparingTo(oracle.sum());
    assertThat(row.get("n").asLong()).isEqualTo(oracle.count());
    checkClose(row.get("mean"), oracle.mean().doubleValue());
    checkClose(row.get("vp"), oracle.variance(false));
    checkClose(row.get("vs"), oracle.variance(true));
    checkClose(row.get("sp"), Math.sqrt(oracle.variance(false)));
    checkClose(row.get("ss"), Math.sqrt(oracle.variance(true)));
  }

  private static void checkShape(JsonNode row, Oracle oracle, BigDecimal width, int buckets) {
    List<Long> counts = oracle.histogram(width, buckets);
    assertThat(row.get("shape")).map(JsonNode::asLong).containsExactlyElementsOf(counts);
    Map.of("least", 0, "middle", 50, "p90", 90)
        .forEach(
            (field, percent) ->
                assertThat(row.get(field).decimalValue())
                    .isEqualByComparingTo(
                        oracle.percentile(percent).divideToIntegralValue(width).multiply(width)));
    BigDecimal most = row.get("most").decimalValue();
    assertThat(most.divideToIntegralValue(width))
        .isEqualByComparingTo(oracle.percentile(100).divideToIntegralValue(width));
    assertThat(most).isGreaterThanOrEqualTo(oracle.percentile(100));
    assertThat(row.get("reach").decimalValue())
        .isEqualByComparingTo(most.subtract(row.get("least").decimalValue()));
    List<Double> fullest =
        IntStream.range(0, buckets)
            .boxed()
            .filter(bucket -> counts.get(bucket) > 0)
            .sorted(Comparator.comparing(counts::get).reversed())
            .limit(2)
            .map(bucket -> bucket * width.doubleValue())
            .toList();
    assertThat(row.get("common")).map(JsonNode::asDouble).containsExactlyElementsOf(fullest);
    assertThat(row.get("usual").asDouble()).isEqualTo(fullest.get(0));
  }

  private static void checkClose(JsonNode actual, double expected) {
    assertThat(actual.asDouble())
        .isCloseTo(expected, within(1e-11 * Math.max(1, Math.abs(expected))));
  }

  private static Map<String, List<JsonNode>> byQuery(List<JsonNode> rows) {
    return rows.stream()
        .collect(
            Collectors.groupingBy(
                row -> row.get("query").asText(), HashMap::new, Collectors.toList()));
  }

  private static Instant start(JsonNode row) {
    return Instant.parse(row.get("window_start").asText());
  }

  /** Two tests need these rows, and a replay takes long. */
  private List<JsonNode> pairwiseLondon() throws Exception {
    if (pairwiseRows == null) {
      pairwiseRows = london(write("q.sql", everyStatistic("kwh", "SmartMeter")));
    }
    return pairwiseRows;
  }

  private List<JsonNode> london(Path query) throws Exception {
    return replay(
        "--schema", EXAMPLES.resolve("smart-meter/schema.yaml"),
        "--policy", EXAMPLES.resolve("smart-meter/policy.yaml"),
        "--query", query,
        "--input", Datasets.file("london-smart-meters/readings.csv"),
        "--metadata", Datasets.file("london-smart-meters/homes.csv"),
        "--id-column", "home",
        "--time-column", "time");
  }

  private List<JsonNode> replay(Object... arguments) throws Exception {
    Stream<String> fixed =
        Stream.of("replay", "--format", "jsonl", "--bootstrap-server", BROKER.servers());
    return ZephProcess.run(folder, Stream.concat(fixed, Stream.of(arguments))).rows();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
