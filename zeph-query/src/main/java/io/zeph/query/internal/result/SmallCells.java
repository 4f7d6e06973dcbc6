package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Suppressed;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Remainder;
import io.zeph.shared.internal.schema.Attribute;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which cell each value of a query's rows comes from, and how those cells add up. Cells are
 * numbered as in {@link Cells}, followed by those that a statistic merges from several.
 */
final class SmallCells {
  private final Cells cells;
  private final Map<List<Integer>, Integer> merged = new LinkedHashMap<>();
  private final IdentityHashMap<Statistic, int[]> sources = new IdentityHashMap<>();
  private final BitSet shown = new BitSet();

  /** By the attribute whose values are added up. */
  private final Map<String, List<Suppression.Sum>> sums = new LinkedHashMap<>();

  SmallCells(Cells cells, List<Statistic> statistics) {
    this.cells = cells;
    int index = cells.cells().size();
    for (Remainder remainder : cells.remainders()) {
      List<Integer> parts = new ArrayList<>(remainder.parts());
      parts.add(index++);
      addSum(remainder.attribute(), remainder.whole(), parts);
    }
    for (Statistic statistic : statistics) {
      if (!statistic.isCount()) {
        int[] own = cellsOf(statistic.series().get(0));
        sources.put(statistic, own);
        Arrays.stream(own).forEach(shown::set);
      }
    }
  }

  /** The cells whose values a row must leave out. */
  BitSet suppressed(long[] words, CellThreshold threshold) {
    int known = cells.cells().size() + cells.remainders().size();
    CellSize[] sizes = new CellSize[known + merged.size()];
    int index = 0;
    for (; index < cells.cells().size(); index++) {
      sizes[index] = CellSize.of(cells.countWords(index), words);
    }
    for (Remainder remainder : cells.remainders()) {
      sizes[index++] = total(remainder.whole(), sizes).minus(total(remainder.parts(), sizes));
    }
    BitSet large = new BitSet();
    for (index = 0; index < known; index++) {
      int bit = cells.bitWord(index);
      large.set(
          index,
          cells.isAlwaysHeld(index)
              || (bit >= 0 && bit < words.length && threshold.isMetByBits(words[bit]))
              || sizes[index].reaches(threshold.readings()));
    }
    merged.forEach(
        (parts, whole) -> {
          sizes[whole] = total(parts, sizes);
          large.set(
              whole,
              parts.stream().anyMatch(large::get) || sizes[whole].reaches(threshold.readings()));
        });
    return new Suppression(List.of(sizes), large, shown).of(sums.values());
  }

  /** Whether a value, or one of its buckets, is left out. */
  boolean affects(Statistic statistic, BitSet suppressed) {
    int[] own = sources.get(statistic);
    return own != null && Arrays.stream(own).anyMatch(suppressed::get);
  }

  /** A value that is affected, with {@link Suppressed} in place of what is left out. */
  Object without(Statistic statistic, @Nullable Object value, BitSet suppressed) {
    int[] own = sources.get(statistic);
    if (own == null || !(statistic instanceof Moment) || !(value instanceof List<?> buckets)) {
      return Suppressed.VALUE;
    }
    List<@Nullable Object> left = new ArrayList<>();
    for (int bucket = 0; bucket < own.length; bucket++) {
      left.add(suppressed.get(own[bucket]) ? Suppressed.VALUE : buckets.get(bucket));
    }
    return Collections.unmodifiableList(left);
  }

  private int[] cellsOf(Series series) {
    int[] ofBucket = cells.ofBuckets(series.column());
    int[] own = new int[series.size()];
    for (int i = 0; i < own.length; i++) {
      List<Integer> parts =
          Arrays.stream(ofBucket, series.cuts().get(i), series.cuts().get(i + 1))
              .distinct()
              .boxed()
              .toList();
      own[i] = parts.size() == 1 ? parts.get(0) : merge(series.column().operands().get(0), parts);
    }
    return own;
  }

  private int merge(Attribute x, List<Integer> parts) {
    int next = cells.cells().size() + cells.remainders().size() + merged.size();
    Integer known = merged.putIfAbsent(parts, next);
    if (known != null) {
      return known;
    }
    addSum(x.name(), List.of(next), parts);
    return next;
  }

  private void addSum(String attribute, List<Integer> left, List<Integer> right) {
    sums.computeIfAbsent(attribute, unused -> new ArrayList<>())
        .add(new Suppression.Sum(left, right));
  }

  private static CellSize total(List<Integer> parts, CellSize[] sizes) {
    return parts.stream().map(part -> sizes[part]).reduce(CellSize.EMPTY, CellSize::plus);
  }
}
