package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A histogram, or what follows from one at the precision of its buckets.
 *
 * @param parameter the fraction of a percentile, or the k of TOPK or MOST_FREQUENT
 */
public record Distribution(String name, Function function, Series counts, BigDecimal parameter)
    implements Statistic {

  public enum Function {
    HISTOGRAM,
    MIN,
    MAX,
    RANGE,
    MEDIAN,
    PERCENTILE,
    MODE,
    TOPK,
    MOST_FREQUENT
  }

  private static final BigDecimal HALF = new BigDecimal("0.5");

  @Override
  public List<Series> series() {
    return List.of(counts);
  }

  @Override
  public @Nullable Object value(WindowTotals totals) {
    List<BigDecimal> buckets = totals.of(counts);
    BigDecimal n = buckets.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    if (n.signum() <= 0 && function != Function.HISTOGRAM) {
      return null;
    }
    return switch (function) {
      case HISTOGRAM -> buckets.stream().map(BigDecimal::longValueExact).toList();
      case MIN, MAX, RANGE -> extreme(buckets, totals);
      case MEDIAN -> shown(least(atRank(buckets, n.multiply(HALF))));
      case PERCENTILE -> shown(least(atRank(buckets, n.multiply(parameter))));
      case MODE -> fullestFirst(buckets).findFirst().orElseThrow();
      case TOPK -> largest(buckets, totals);
      case MOST_FREQUENT -> fullestFirst(buckets).limit(parameter.longValueExact()).toList();
    };
  }

  @Override
  public Schema type() {
    return switch (function) {
      case HISTOGRAM -> Schema.createArray(Schema.create(Schema.Type.LONG));
      case TOPK, MOST_FREQUENT -> Schema.createArray(AvroTypes.of(attribute()));
      case RANGE -> AvroTypes.decimal(attribute().scale());
      case MIN, MAX, MEDIAN, PERCENTILE, MODE -> AvroTypes.of(attribute());
    };
  }

  @Override
  public boolean perBucket() {
    return isTotal();
  }

  @Override
  public boolean isTotal() {
    return function == Function.HISTOGRAM;
  }

  /** Noise makes half of the empty buckets positive, so a count must stand out from all of it. */
  private int[] occupied(List<BigDecimal> buckets, WindowTotals totals) {
    List<BigDecimal> noise = totals.margins(counts, 2 * WindowTotals.MISS / buckets.size());
    return IntStream.range(0, buckets.size())
        .filter(i -> buckets.get(i).compareTo(noise.get(i)) > 0)
        .toArray();
  }

  /** As in ksqlDB, a value appears as often as it was read. */
  private @Nullable List<Object> largest(List<BigDecimal> buckets, WindowTotals totals) {
    int[] occupied = occupied(buckets, totals);
    List<Object> values = new ArrayList<>();
    for (int i = occupied.length - 1; i >= 0; i--) {
      BigDecimal room = parameter.subtract(BigDecimal.valueOf(values.size()));
      int copies = buckets.get(occupied[i]).min(room).intValueExact();
      values.addAll(Collections.nCopies(copies, shown(least(occupied[i]))));
    }
    return values.isEmpty() ? null : List.copyOf(values);
  }

  private @Nullable Object extreme(List<BigDecimal> buckets, WindowTotals totals) {
    int[] occupied = occupied(buckets, totals);
    if (occupied.length == 0) {
      return null;
    }
    long min = least(occupied[0]);
    long max = greatest(occupied[occupied.length - 1]);
    if (function == Function.RANGE) {
      return attribute().decode(max).subtract(attribute().decode(min));
    }
    return shown(function == Function.MIN ? min : max);
  }

  /** Negative noisy counts stay in the running total, where they offset the positive noise. */
  private static int atRank(List<BigDecimal> buckets, BigDecimal rank) {
    BigDecimal wanted = rank.max(BigDecimal.ONE);
    int bucket = 0;
    BigDecimal seen = buckets.get(0);
    while (seen.compareTo(wanted) < 0) {
      seen = seen.add(buckets.get(++bucket));
    }
    return bucket;
  }

  private Stream<Object> fullestFirst(List<BigDecimal> buckets) {
    return IntStream.range(0, buckets.size())
        .boxed()
        .filter(bucket -> buckets.get(bucket).signum() > 0)
        .sorted(Comparator.<Integer, BigDecimal>comparing(buckets::get).reversed())
        .map(bucket -> shown(least(bucket)));
  }

  private long least(int bucket) {
    return withinBounds(edge(bucket));
  }

  private long greatest(int bucket) {
    return withinBounds(bucket == counts.size() - 1 ? edge(bucket + 1) : edge(bucket + 1) - 1);
  }

  private long edge(int cut) {
    return attribute().edges().get(counts.cuts().get(cut));
  }

  private long withinBounds(long encoded) {
    return Math.max(attribute().min(), Math.min(attribute().max(), encoded));
  }

  private Object shown(long encoded) {
    return Objects.requireNonNull(Numbers.decode(attribute(), encoded));
  }

  private Attribute attribute() {
    return Objects.requireNonNull(counts.column().by());
  }
}
