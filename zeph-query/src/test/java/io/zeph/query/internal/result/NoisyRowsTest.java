package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.noise.Noise;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.plan.Sensitivity;
import java.math.BigDecimal;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows from words with the controllers' own noise in them. */
class NoisyRowsTest {
  private static final int ROUNDS = 4000;

  /** Five deviations of a share near 95% over the rounds: a false alarm has a chance below 1e-5. */
  private static final double TOLERANCE = 5 * Math.sqrt(0.95 * 0.05 / ROUNDS);

  private static final List<Map<String, Object>> CONSTANT =
      Collections.nCopies(5000, Map.of("pulse", 70, "worn", true));

  @ParameterizedTest
  @CsvSource({"1, 1", "10, 7", "12, 2"})
  void ci95_ofTotals_coversTheTruth95PercentOfTheTime(int shares, int honest) throws Exception {
    BoundQuery query =
        noisy("SUM(pulse) s, AVG(pulse) a, HIST(pulse BUCKETS WIDTH 100) h, MIN(pulse) m", "0.2");
    List<Row> rows = rows(query, shares, honest, honest);
    assertThat(coverage(rows, ci -> ci.get("s"), 350_000))
        .isBetween(0.95 - TOLERANCE, 0.95 + TOLERANCE);
    // MIN needs the finer buckets, so each of these counts adds up two noisy words.
    assertThat(coverage(rows, ci -> ((List<?>) ci.get("h")).get(0), 5000))
        .isBetween(0.95 - TOLERANCE, 0.95 + TOLERANCE);
    assertThat(coverage(rows, ci -> ci.get("a"), 70)).isGreaterThan(0.95 - TOLERANCE);
    assertThat(rows.stream().filter(row -> row.text("m").equals("50")).count())
        .isGreaterThan((long) (ROUNDS * (0.95 - TOLERANCE)));
  }

  @Test
  void ci95_ofARevision_coversTheNoiseOfAllParts_atTheSameEpsilon() throws Exception {
    BoundQuery query = noisy("SUM(pulse) s", "0.2");
    List<Release> first = releases(query, 10, 7, 7);
    List<Release> late = releases(query, 3, 1, 1);
    List<Row> rows =
        IntStream.range(0, ROUNDS)
            .mapToObj(i -> List.of(first.get(i), late.get(i)))
            .map(parts -> query.projection().released(Map.of(), Queries.FIRST_HOUR, parts, 13))
            .toList();

    assertThat(coverage(rows, ci -> ci.get("s"), 700_000))
        .isBetween(0.95 - TOLERANCE, 0.95 + TOLERANCE);
    assertThat(rows.get(0).text(Row.EPSILON)).isEqualTo("0.2");
  }

  @Test
  void ci95_ofAScaledStatistic_coversTheScaledTruth() throws Exception {
    BoundQuery query =
        noisy(
            "5 - SUM(pulse) / 1000 s, ROUND(AVG(pulse) * 2, 1) a, HIST(pulse) * -3 h,"
                + " HIST(pulse)[2] e, SUM(pulse) * CASE WHEN WINDOWSTART = 0 THEN 2 ELSE 3 END c",
            "0.2");
    List<Row> rows = rows(query, 10, 7, 7);

    assertThat(
            List.of(
                coverage(rows, ci -> ci.get("s"), -345),
                coverage(rows, ci -> ((List<?>) ci.get("h")).get(1), -15_000),
                coverage(rows, ci -> ci.get("e"), 5000),
                coverage(rows, ci -> ci.get("c"), 700_000)))
        .allSatisfy(share -> assertThat(share).isBetween(0.95 - TOLERANCE, 0.95 + TOLERANCE));
    assertThat(coverage(rows, ci -> ci.get("a"), 140)).isGreaterThan(0.95 - TOLERANCE);
    assertThat(query.projection().encode(rows.get(0), ValueFormat.AVRO)).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ABS(SUM(pulse))",
        "1 / SUM(pulse)",
        "SUM(pulse) % 7",
        "SUM(pulse) * SUM(pulse)",
        "SUM(pulse) - SUM(worn)",
        "HIST(pulse)[1] - HIST(pulse)[2]",
        "MAX(pulse) * 2",
        "COALESCE(AVG(pulse), 0)",
        "SUM(pulse) > 0",
        "CASE WHEN COUNT(pulse) > 9 THEN SUM(pulse) END",
        "WINDOWSTART"
      })
  void ci95_isLeftOutWhereItsEndsWouldNotBoundTheTruth(String expression) {
    BoundQuery query = noisy("COUNT(worn) n, " + expression + " v", "1");

    assertThat(((Map<?, ?>) Queries.row(query, CONSTANT).get(Row.CI95)).keySet())
        .singleElement()
        .isEqualTo("n");
  }

  @Test
  void ci95_withHalfTheNoise_failsTheCoverageTest() throws Exception {
    List<Row> rows = rows(noisy("SUM(pulse) s", "0.2"), 10, 7, 14);
    assertThat(coverage(rows, ci -> ci.get("s"), 350_000)).isGreaterThan(0.95 + TOLERANCE);
  }

  @Test
  void released_constantDataAndSmallEpsilon_hasAVarianceThatIsNotNegative() throws Exception {
    List<Row> rows = rows(noisy("VAR_POP(pulse) v, STDDEV_SAMP(pulse) d", "0.05"), 3, 2, 2);
    assertThat(rows)
        .allSatisfy(
            row -> {
              assertThat((BigDecimal) row.get("v")).isNotNegative();
              assertThat((BigDecimal) row.get("d")).isNotNegative();
              assertThat(row.text(Row.EPSILON)).isEqualTo("0.05");
            })
        .anyMatch(row -> row.text("v").equals("0.0"));
  }

  @Test
  void released_noiseFarAboveTheValues_staysWithinWhatTheBoundsAllow() throws Exception {
    List<Row> rows =
        rows(noisy("AVG(pulse) a, STDDEV_POP(pulse) d, SUM(pulse) s", "0.012"), 1, 1, 1);

    assertThat(present(rows, row -> row.get("a")).summaryStatistics())
        .extracting(DoubleSummaryStatistics::getMin, DoubleSummaryStatistics::getMax)
        .containsExactly(0.0, 200.0);
    assertThat(present(rows, row -> row.get("d")).max()).hasValue(100);
    assertThat(present(rows, row -> row.get("s")).min().orElseThrow()).isNegative();
    assertThat(
            rows.stream()
                .map(row -> (List<?>) ((Map<?, ?>) row.get(Row.CI95)).get("a"))
                .filter(Objects::nonNull))
        .isNotEmpty()
        .allMatch(ci -> 0 <= bound(ci, 0) && bound(ci, 0) <= bound(ci, 1) && bound(ci, 1) <= 200);
  }

  @Test
  void topK_underNoise_skipsBucketsThatOnlyNoiseFills() throws Exception {
    List<Row> rows = rows(noisy("TOPK(pulse, 2) t", "0.2"), 1, 1, 1);

    assertThat(rows.stream().filter(row -> row.text("t").equals("[50,50]")).count())
        .isGreaterThan((long) (ROUNDS * (0.95 - TOLERANCE)));
  }

  @Test
  void describeNoise_oneLaplaceDraw_givesItsQuantile() {
    // The scale is 4 readings of 200, and P(|noise| > t) = 2 q^(t+1) / (1 + q) is 5% at t = 2396.1.
    assertThat(noisy("SUM(pulse) s", "1").projection().describeNoise(5, 5))
        .containsExactly("s: within +/-2397, 95% of the time");
    assertThat(Queries.hourly("SUM(pulse)").projection().describeNoise(5, 5)).isEmpty();
  }

  private static BoundQuery noisy(String selectList, String epsilon) {
    return Queries.bind(
        "SELECT " + selectList + " FROM Sensor WITH (EPSILON = " + epsilon + ")" + Queries.HOURLY);
  }

  /** The rows claim {@code honest}, while each share is drawn as if for {@code drawnFor}. */
  private static List<Row> rows(BoundQuery query, int shares, int honest, int drawnFor)
      throws NoSuchAlgorithmException {
    return releases(query, shares, honest, drawnFor).stream()
        .map(release -> query.projection().released(Map.of(), Queries.FIRST_HOUR, release))
        .toList();
  }

  private static List<Release> releases(BoundQuery query, int shares, int honest, int drawnFor)
      throws NoSuchAlgorithmException {
    SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
    seeded.setSeed(shares);
    List<Noise.Sampler> samplers =
        Sensitivity.noiseScales(query.outputMap(), Queries.FIRST_HOUR.length()).stream()
            .map(
                scale ->
                    Noise.sampler(scale.epsilonMicros(), scale.denominator(), drawnFor, seeded))
            .toList();
    long[] exact = Queries.opened(query, CONSTANT);
    List<Release> releases = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      long[] words = new long[exact.length];
      Arrays.setAll(
          words, i -> exact[i] + LongStream.generate(samplers.get(i)::next).limit(shares).sum());
      releases.add(new Release(words, shares, shares, honest, List.of()));
    }
    return releases;
  }

  private static double coverage(
      List<Row> rows, Function<Map<?, ?>, Object> interval, double truth) {
    return rows.stream()
        .map(row -> (List<?>) interval.apply((Map<?, ?>) row.get(Row.CI95)))
        .mapToInt(ci -> (bound(ci, 0) <= truth && truth <= bound(ci, 1)) ? 1 : 0)
        .average()
        .orElseThrow();
  }

  private static DoubleStream present(List<Row> rows, Function<Row, Object> field) {
    return rows.stream()
        .map(field)
        .filter(Objects::nonNull)
        .mapToDouble(value -> ((BigDecimal) value).doubleValue());
  }

  private static double bound(List<?> interval, int index) {
    return ((Number) interval.get(index)).doubleValue();
  }
}
