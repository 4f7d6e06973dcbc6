package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Suppressed;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Computes one query's statistics from the {@link ShownTotals} of many rows of another. A value
 * uses a row only if that shows all totals that it needs, so that a mean's sum and count are of the
 * same readings.
 */
public final class Rollup {

  /** One of the totals that a statistic needs. */
  private record Word(int bucket, ShownSeries.Range source) {}

  private record Needs(Statistic statistic, Layout layout, List<Word> words) {}

  private final Projection query;
  private final @Nullable NoiseMargins noise;
  private final List<Needs> needs = new ArrayList<>();
  private final IdentityHashMap<Statistic, Integer> indexes = new IdentityHashMap<>();

  /** The source must show all that the query's statistics need. */
  public Rollup(Projection query, Projection source) {
    this.query = query;
    noise = source.outputMap().disclosure().noisy() ? new NoiseMargins(source.outputMap()) : null;
    for (OutputField field : query.sources()) {
      if (field instanceof Statistic statistic) {
        Layout layout = new Layout(List.of(statistic));
        SortedMap<Integer, Word> words = new TreeMap<>();
        for (Series series : statistic.series()) {
          List<ShownSeries.Range> ranges = source.shownSeries().rangesOf(series);
          int first = layout.words(series)[0];
          for (int bucket = 0; bucket < ranges.size(); bucket++) {
            words.put(first + bucket, new Word(bucket, ranges.get(bucket)));
          }
        }
        indexes.put(statistic, needs.size());
        needs.add(new Needs(statistic, layout, List.copyOf(words.values())));
      }
    }
  }

  public Sum begin() {
    return new Sum();
  }

  /** The totals of one derived row. */
  public final class Sum {
    private final List<long[]> totals =
        needs.stream().map(each -> new long[each.words().size()]).toList();

    /** For each statistic, the buckets that some row has shown. */
    private final List<BitSet> filled = needs.stream().map(unused -> new BitSet()).toList();

    /** A longer window, such as a day with 25 hours, has wider noise. */
    private final Map<Long, Long> drawsByLength = new TreeMap<>();

    private Sum() {}

    /**
     * Adds the totals of one row.
     *
     * @throws ArithmeticException if a total passes 64 bits
     */
    public Share add(ShownTotals part, long windowMillis) {
      BitSet hidden = new BitSet();
      part.hidden().forEach(hidden::set);
      long[] shown = part.totals().array();
      boolean anyUsed = false;
      boolean anyLacking = false;
      for (int index = 0; index < needs.size(); index++) {
        List<Word> words = needs.get(index).words();
        BitSet lacking = new BitSet();
        for (Word word : words) {
          int next = hidden.nextSetBit(word.source().from());
          if (next >= 0 && next < word.source().until()) {
            lacking.set(word.bucket());
          }
        }
        long[] sums = totals.get(index);
        for (int at = 0; at < sums.length; at++) {
          Word word = words.get(at);
          if (!lacking.get(word.bucket())) {
            for (int each = word.source().from(); each < word.source().until(); each++) {
              sums[at] = Math.addExact(sums[at], shown[each]);
            }
            filled.get(index).set(word.bucket());
            anyUsed = true;
          }
        }
        anyLacking |= !lacking.isEmpty();
      }
      drawsByLength.merge(windowMillis, part.noiseMillionths(), Math::addExact);
      return Share.of(anyUsed, anyLacking);
    }

    /** With {@link Suppressed} where no row has shown anything. */
    public @Nullable Object value(Statistic statistic) {
      BitSet known = filled.get(indexOf(statistic));
      Object value = statistic.value(totalsOf(statistic));
      if (!(statistic instanceof Moment) || !(value instanceof List<?> buckets)) {
        return known.isEmpty() ? Suppressed.VALUE : value;
      }
      List<@Nullable Object> shown = new ArrayList<>();
      for (int bucket = 0; bucket < buckets.size(); bucket++) {
        shown.add(known.get(bucket) ? buckets.get(bucket) : Suppressed.VALUE);
      }
      return shown;
    }

    /** The field {@code ci95}, or null if the source is exact. */
    public @Nullable Object intervals(Function<OutputField, @Nullable Object> source) {
      return noise == null ? null : query.intervals(this::totalsOf, source);
    }

    private WindowTotals totalsOf(Statistic statistic) {
      Needs own = needs.get(indexOf(statistic));
      NoiseMargins margins = noise;
      return new WindowTotals(
          own.layout(),
          totals.get(indexOf(statistic)),
          margins == null
              ? null
              : (from, to, miss) -> {
                ShownSeries.Range range = own.words().get(from).source();
                return margins.ofSum(drawsByLength, range.firstWord(), range.words(), miss);
              });
    }

    private int indexOf(Statistic statistic) {
      return Objects.requireNonNull(indexes.get(statistic));
    }
  }
}
