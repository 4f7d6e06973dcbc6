package io.zeph.query.internal.result;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.expression.Suppressed;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The totals of a query that another can be derived from: those of each bucket of each statistic.
 * The server opens more, such as the counts that size a cell, and the pieces between two
 * statistics' different buckets. Suppression does not allow for those being known, so they are
 * never kept.
 *
 * <p>Kept totals are in this order, so it must not change.
 */
public final class ShownSeries {

  /**
   * @param first the index of its first total
   * @param words for each cut, the output word that begins there
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Entry(Series series, List<Statistic> statistics, int first, int[] words) {}

  /**
   * Where one total of another query comes from: a range of shown totals, and the same range in
   * output words.
   */
  record Range(int from, int until, int firstWord, int words) {}

  private final Projection projection;
  private final List<Entry> entries = new ArrayList<>();
  private final int size;

  ShownSeries(Projection projection, List<Statistic> statistics, Layout layout) {
    this.projection = projection;
    Map<Series, List<Statistic>> readers = new LinkedHashMap<>();
    for (Statistic statistic : statistics) {
      statistic
          .series()
          .forEach(
              series ->
                  readers.computeIfAbsent(series, unused -> new ArrayList<>()).add(statistic));
    }
    int first = 0;
    for (var each : readers.entrySet()) {
      entries.add(new Entry(each.getKey(), each.getValue(), first, layout.words(each.getKey())));
      first += each.getKey().size();
    }
    size = first;
  }

  /** Takes the parts of one row, in the clear. */
  public ShownTotals of(List<Release> parts) {
    Function<Statistic, @Nullable Object> gaps = projection.gaps(parts);
    long[] totals = new long[size];
    List<Integer> hidden = new ArrayList<>();
    for (Entry entry : entries) {
      BitSet shown = new BitSet();
      entry
          .statistics()
          .forEach(statistic -> markShown(gaps.apply(statistic), entry.series().size(), shown));
      for (int bucket = 0; bucket < entry.series().size(); bucket++) {
        if (!shown.get(bucket)) {
          hidden.add(entry.first() + bucket);
          continue;
        }
        for (Release part : parts) {
          for (int word = entry.words()[bucket]; word < entry.words()[bucket + 1]; word++) {
            totals[entry.first() + bucket] += part.output()[word];
          }
        }
      }
    }
    double draws = 0;
    for (Release part : parts) {
      draws += NoiseMargins.shape(part.noiseShares(), part.honest());
    }
    return new ShownTotals(
        Words.wrap(totals), hidden, (long) Math.ceil(draws * ShownTotals.MILLION));
  }

  /** Whether a series can be added up from whole buckets of one that is shown. */
  public boolean gives(Series wanted) {
    return find(wanted).isPresent();
  }

  /** One for each total of a series that this {@link #gives}. */
  List<Range> rangesOf(Series wanted) {
    Entry entry = find(wanted).orElseThrow();
    List<Range> ranges = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      int from = Collections.binarySearch(entry.series().cuts(), wanted.cuts().get(i));
      int until = Collections.binarySearch(entry.series().cuts(), wanted.cuts().get(i + 1));
      ranges.add(
          new Range(
              entry.first() + from,
              entry.first() + until,
              entry.words()[from],
              entry.words()[until] - entry.words()[from]));
    }
    return ranges;
  }

  /**
   * The coarsest, whose cells are the least likely to be small. Columns compare by id, since the
   * queries may have different versions of the schema.
   */
  private Optional<Entry> find(Series wanted) {
    Bytes column = wanted.column().id();
    return entries.stream()
        .filter(
            each ->
                each.series().term() == wanted.term()
                    && Set.copyOf(each.series().cuts()).containsAll(wanted.cuts())
                    && each.series().column().id().equals(column))
        .min(Comparator.comparing(each -> each.series().size()));
  }

  private static void markShown(@Nullable Object gaps, int buckets, BitSet shown) {
    for (int bucket = 0; bucket < buckets; bucket++) {
      if ((gaps instanceof List<?> entries ? entries.get(bucket) : gaps) != Suppressed.VALUE) {
        shown.set(bucket);
      }
    }
  }
}
