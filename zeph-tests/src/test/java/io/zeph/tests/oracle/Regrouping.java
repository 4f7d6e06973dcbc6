package io.zeph.tests.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.noise.Noise;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A server that keeps every rule, but deals the owners into new sets of the least size for each
 * window, and then solves for their means. It gets what controllers would open: Zeph's encoding,
 * output map and noise, for queries that pass Zeph's policy check.
 */
final class Regrouping {
  /**
   * What to ask for each day. A budget is split evenly over the windows.
   *
   * @param statistic a sum, or a histogram with two buckets
   * @param starts each window's first tick in the day; noisy ones can repeat
   */
  record Tactic(String statistic, int ticks, List<Integer> starts) {}

  private static final long DAY = Duration.ofDays(1).toMillis();

  private final Schema schema;
  private final Policy policy;
  private final List<List<Oracle.Sample>> homes;
  private final double[] means;
  private final long firstMillis;
  private final int days;
  private final SecureRandom random = seeded();

  Regrouping(Schema schema, Policy policy, List<Oracle.Sample> samples) {
    this.schema = schema;
    this.policy = policy;
    this.homes =
        List.copyOf(
            samples.stream()
                .filter(sample -> sample.value() != null)
                .collect(
                    Collectors.groupingBy(Oracle.Sample::owner, TreeMap::new, Collectors.toList()))
                .values());
    this.means =
        homes.stream()
            .mapToDouble(
                own ->
                    own.stream()
                        .collect(Collectors.averagingDouble(each -> each.value().doubleValue())))
            .toArray();
    LongSummaryStatistics times =
        samples.stream().mapToLong(sample -> sample.time().toEpochMilli()).summaryStatistics();
    this.firstMillis = times.getMin();
    this.days = (int) ((times.getMax() - firstMillis) / DAY + 1);
  }

  /** Of the server's estimates with the true means, on average over some trials. */
  double correlation(Tactic tactic, int trials) {
    OutputMap map = bind(tactic);
    Demands demands = PolicyCheck.of(map, "service", Protocol.PAIRWISE, policy).value();
    int size = demands.clients();
    long length = tactic.ticks() * schema.tickMillis();
    List<Noise.Sampler> noise =
        map.disclosure().noisy()
            ? NoiseSamplers.of(
                map, new Window(0, length), size - demands.colludersAmong(size), random)
            : List.of();
    List<long[][]> words = homes.stream().map(own -> wordsByWindow(own, map, length)).toList();
    List<Integer> order = new ArrayList<>(IntStream.range(0, homes.size()).boxed().toList());
    double sum = 0;
    for (int trial = 0; trial < trials; trial++) {
      SetRegression equations = new SetRegression(homes.size());
      for (int day = 0; day < days; day++) {
        for (int start : tactic.starts()) {
          int window = (int) ((day * DAY + start * schema.tickMillis()) / length);
          Collections.shuffle(order, random);
          List<List<Integer>> sets =
              IntStream.range(0, order.size() / size)
                  .mapToObj(i -> order.subList(i * size, (i + 1) * size))
                  .toList();
          equations.add(
              sets,
              sets.stream()
                  .mapToDouble(
                      set ->
                          set.stream()
                              .mapToLong(home -> share(words.get(home)[window], noise))
                              .sum())
                  .toArray());
        }
      }
      // The server is given the penalty that turns out best.
      sum +=
          DoubleStream.of(1, 10, 1000)
              .map(penalty -> pearson(equations.solve(penalty), means))
              .max()
              .orElseThrow();
    }
    return sum / trials;
  }

  private OutputMap bind(Tactic tactic) {
    Budget budget = policy.choicesOf("kwh").get(0).budget();
    String with = "";
    if (budget != null) {
      assertThat(budget.period().meanMillis()).isEqualTo(DAY);
      with =
          " WITH (EPSILON = %s)"
              .formatted(Budget.epsilon(budget.epsilonMicros() / tactic.starts().size()));
    }
    String sql =
        "SELECT %s FROM %s WINDOW TUMBLING (SIZE %s MILLISECONDS)%s"
            .formatted(
                tactic.statistic(), schema.name(), tactic.ticks() * schema.tickMillis(), with);
    return Binder.bind(Sql.parseQuery("tactic", sql), List.of(schema)).outputMap();
  }

  /** One owner's part of a total. Of two buckets, their difference has the least noise. */
  private static long share(long[] words, List<Noise.Sampler> noise) {
    long share = 0;
    for (int i = 0; i < words.length; i++) {
      long word = words[i] + (noise.isEmpty() ? 0 : noise.get(i).next());
      share += i == words.length - 1 ? word : -word;
    }
    return share;
  }

  private long[][] wordsByWindow(List<Oracle.Sample> readings, OutputMap map, long length) {
    ReadingEncoder encoder = new ReadingEncoder(schema);
    EncodedReading encoded = encoder.newReading();
    long[][] records = new long[(int) (days * DAY / length)][encoder.width()];
    for (Oracle.Sample reading : readings) {
      encoder.fill(Map.of("kwh", reading.value()), encoded);
      encoder.add(encoded, records[(int) ((reading.time().toEpochMilli() - firstMillis) / length)]);
    }
    Column column = map.columns().get(0);
    int offset =
        schema.columns().stream()
            .takeWhile(each -> !each.equals(column))
            .mapToInt(Column::width)
            .sum();
    long[][] words = new long[records.length][map.rows().size()];
    for (int i = 0; i < records.length; i++) {
      map.addRows(Arrays.copyOfRange(records[i], offset, offset + column.width()), words[i]);
    }
    return words;
  }

  private static double pearson(double[] x, double[] y) {
    return covariance(x, y) / Math.sqrt(covariance(x, x) * covariance(y, y));
  }

  private static double covariance(double[] x, double[] y) {
    return IntStream.range(0, x.length).mapToDouble(i -> x[i] * y[i]).sum()
        - Arrays.stream(x).sum() * Arrays.stream(y).sum() / x.length;
  }

  private static SecureRandom seeded() {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(1);
      return random;
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
