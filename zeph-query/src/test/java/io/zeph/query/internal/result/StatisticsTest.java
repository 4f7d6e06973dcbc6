package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.zeph.query.internal.sql.Queries;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds every statistic against {@link Plaintext}, all in one query for each random schema. */
class StatisticsTest {
  private final Map<String, Object> expected = new LinkedHashMap<>();
  private RandomData data;

  static LongStream seeds() {
    return LongStream.range(0, 80);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void released_randomSchema_matchesPlaintext(long seed) {
    data = new RandomData(seed);
    Predicate<Map<String, Object>> high =
        reading -> reading.get("y") instanceof BigDecimal y && y.compareTo(data.threshold) >= 0;
    expectMoments("", reading -> true);
    expectMoments(" FILTER (WHERE high)", high);
    expectDistribution(")", edges(data.x, 1), reading -> true);
    expectDistribution(merged(data.x, 2) + ") FILTER (WHERE high)", edges(data.x, 2), high);
    expectDistribution(merged(data.x, 3) + ") FILTER (WHERE high)", edges(data.x, 3), high);
    expectRegressions("x", "y");
    expectRegressions("y", "x");
    expectSymbols();

    String sql = "SELECT " + String.join(", ", expected.keySet()) + " FROM Data" + Queries.HOURLY;
    Row row = Queries.row(Queries.bind(sql, data.schema), data.readings);

    expected.forEach((name, value) -> assertSame(name, row.get(name), value));
  }

  private void expectMoments(String filter, Predicate<Map<String, Object>> passes) {
    List<BigDecimal> edges = edges(data.y, 2);
    for (Moment.Function each : Moment.Function.values()) {
      Function<Predicate<Map<String, Object>>, Object> over =
          part -> Plaintext.moment(each.name(), numbers("x", passes.and(part)));
      expected.put(each + "(x)" + filter, over.apply(reading -> true));
      expected.put(
          each + "(x BY e)" + filter,
          RandomData.SYMBOLS.stream().map(e -> over.apply(r -> e.equals(r.get("e")))).toList());
      expected.put(
          each + "(x BY y" + merged(data.y, 2) + ")" + filter,
          IntStream.range(0, edges.size() - 1)
              .mapToObj(
                  i ->
                      over.apply(
                          r ->
                              r.get("y") instanceof BigDecimal y
                                  && Plaintext.bucket(y, edges) == i))
              .toList());
    }
  }

  private void expectDistribution(
      String end, List<BigDecimal> edges, Predicate<Map<String, Object>> passes) {
    List<BigDecimal> lows = edges.subList(0, edges.size() - 1);
    List<BigDecimal> floors =
        numbers("x", passes).stream().map(x -> edges.get(Plaintext.bucket(x, edges))).toList();
    expected.put("HISTOGRAM(x" + end, Plaintext.counts(floors, lows));
    if (floors.isEmpty()) {
      Stream.of(
              "MIN(x",
              "MAX(x",
              "RANGE(x",
              "MEDIAN(x",
              "MODE(x",
              "MOST_FREQUENT(x, 2",
              "PERCENTILE(x, 1")
          .forEach(call -> expected.put(call + end, null));
      return;
    }
    int top = lows.indexOf(Collections.max(floors)) + 1;
    BigDecimal max =
        top == lows.size() ? edges.get(top) : edges.get(top).subtract(edges.get(top).ulp());
    expected.put("MIN(x" + end, Collections.min(floors));
    expected.put("MAX(x" + end, max);
    expected.put("RANGE(x" + end, max.subtract(Collections.min(floors)));
    expected.put("MEDIAN(x" + end, Plaintext.percentile(floors, 50));
    for (int percent : new int[] {0, 25, 95, 100}) {
      expected.put("PERCENTILE(x, " + percent / 100.0 + end, Plaintext.percentile(floors, percent));
    }
    List<BigDecimal> commonest = Plaintext.commonest(floors, lows);
    expected.put("MODE(x" + end, commonest.get(0));
    expected.put("MOST_FREQUENT(x, 2" + end, commonest.stream().limit(2).toList());
  }

  private void expectRegressions(String y, String x) {
    Predicate<Map<String, Object>> both =
        reading -> reading.containsKey(x) && reading.containsKey(y);
    for (Regression.Function each : Regression.Function.values()) {
      expected.put(
          each + "(" + y + ", " + x + ")",
          Plaintext.regression(each.name(), numbers(y, both), numbers(x, both)));
    }
  }

  private void expectSymbols() {
    List<Object> symbols = values("e", reading -> true).toList();
    List<Object> flags = values("flag", reading -> true).toList();
    expected.put("COUNT(*)", (long) data.readings.size());
    expected.put("COUNT(e)", (long) symbols.size());
    expected.put("HISTOGRAM(e)", Plaintext.counts(symbols, RandomData.SYMBOLS));
    expected.put(
        "MOST_FREQUENT(e, 9)",
        symbols.isEmpty() ? null : Plaintext.commonest(symbols, RandomData.SYMBOLS));
    expected.put("HISTOGRAM(flag)", Plaintext.counts(flags, List.of(false, true)));
    expected.put("SUM(flag)", BigDecimal.valueOf(Collections.frequency(flags, true)));
    expected.put("MAX(flag)", flags.isEmpty() ? null : flags.contains(true));
  }

  private Stream<Object> values(String attribute, Predicate<Map<String, Object>> passes) {
    return data.readings.stream()
        .filter(passes)
        .map(each -> each.get(attribute))
        .filter(Objects::nonNull);
  }

  private List<BigDecimal> numbers(String attribute, Predicate<Map<String, Object>> passes) {
    return values(attribute, passes).map(BigDecimal.class::cast).toList();
  }

  private static List<BigDecimal> edges(RandomData.Scale scale, int stride) {
    return IntStream.rangeClosed(0, scale.buckets())
        .filter(border -> border % stride == 0 || border == scale.buckets())
        .mapToObj(scale::edge)
        .toList();
  }

  private static String merged(RandomData.Scale scale, int stride) {
    return edges(scale, stride).stream()
        .map(BigDecimal::toPlainString)
        .collect(Collectors.joining(", ", " BUCKETS (", ")"));
  }

  /** Exact, except where the plain calculation itself is in floating point. */
  private static void assertSame(String name, Object actual, Object wanted) {
    if (wanted instanceof List<?> list) {
      assertThat((List<?>) actual).as(name).hasSameSizeAs(list);
      for (int i = 0; i < list.size(); i++) {
        assertSame(name + "[" + i + "]", ((List<?>) actual).get(i), list.get(i));
      }
    } else if (wanted instanceof Double number && actual instanceof BigDecimal found) {
      assertThat(found.doubleValue())
          .as(name)
          .isCloseTo(number, within(1e-10 * (1 + Math.abs(number))));
    } else if (wanted instanceof BigDecimal number) {
      assertThat((BigDecimal) actual).as(name).isEqualByComparingTo(number);
    } else {
      assertThat(actual).as(name).isEqualTo(wanted);
    }
  }
}
