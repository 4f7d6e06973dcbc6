package io.zeph.tests.oracle;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Statistics of plain readings, by their textbook definitions and with none of Zeph's code. */
public final class Oracle {
  private static final MathContext DIGITS = MathContext.DECIMAL128;

  /** A row of a file. Its value is null if the cell was empty. */
  public record Sample(String owner, Instant time, BigDecimal value) {}

  private final List<Sample> samples;
  private final List<BigDecimal> values;

  public Oracle(List<Sample> samples) {
    this.samples = samples;
    this.values = samples.stream().map(Sample::value).filter(Objects::nonNull).sorted().toList();
  }

  /** The samples of each window of a length, by the window's start. */
  public static SortedMap<Instant, Oracle> byWindow(List<Sample> samples, Duration length) {
    SortedMap<Instant, Oracle> windows = new TreeMap<>();
    samples.stream()
        .collect(Collectors.groupingBy(each -> each.time().toEpochMilli() / length.toMillis()))
        .forEach(
            (index, some) ->
                windows.put(Instant.ofEpochMilli(index * length.toMillis()), new Oracle(some)));
    return windows;
  }

  public Oracle where(java.util.function.Predicate<Sample> test) {
    return new Oracle(samples.stream().filter(test).toList());
  }

  public long owners() {
    return samples.stream().map(Sample::owner).distinct().count();
  }

  public long count() {
    return values.size();
  }

  public BigDecimal sum() {
    return values.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  public BigDecimal mean() {
    return sum().divide(BigDecimal.valueOf(count()), DIGITS);
  }

  public double variance(boolean sample) {
    BigDecimal mean = mean();
    return values.stream()
            .map(value -> value.subtract(mean).pow(2))
            .reduce(BigDecimal.ZERO, BigDecimal::add)
            .doubleValue()
        / (count() - (sample ? 1 : 0));
  }

  /** The population covariance of the values with another number of each sample. */
  public double covariance(ToLongFunction<Sample> other) {
    double otherMean = samples.stream().mapToLong(other).average().orElseThrow();
    double mean = mean().doubleValue();
    return samples.stream()
            .mapToDouble(
                each -> (each.value().doubleValue() - mean) * (other.applyAsLong(each) - otherMean))
            .sum()
        / count();
  }

  /** The smallest value that at least this share of the values do not exceed. */
  public BigDecimal percentile(int percent) {
    return values.get(Math.max(0, (percent * values.size() + 99) / 100 - 1));
  }

  /** Counts for buckets of one width from zero. */
  public List<Long> histogram(BigDecimal width, int buckets) {
    long[] counts = new long[buckets];
    values.forEach(
        value ->
            counts[Math.min(buckets - 1, value.divideToIntegralValue(width).intValueExact())]++);
    return Arrays.stream(counts).boxed().toList();
  }
}
