package io.zeph.query.internal.result;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The decrypted totals of one window and their noise, in the attributes' own units. */
public final class WindowTotals {
  /** The probability that a 95% interval misses. */
  static final double MISS = 0.05;

  private final Layout layout;
  private final long[] output;
  private final NoiseMargins.@Nullable OfWindow noise;

  WindowTotals(Layout layout, long[] output, NoiseMargins.@Nullable OfWindow noise) {
    this.layout = layout;
    this.output = output;
    this.noise = noise;
  }

  boolean isNoisy() {
    return noise != null;
  }

  List<BigDecimal> of(Series series) {
    int[] words = layout.words(series);
    List<BigDecimal> totals = new ArrayList<>(series.size());
    for (int i = 0; i < series.size(); i++) {
      long total = 0;
      for (int word = words[i]; word < words[i + 1]; word++) {
        total += output[word];
      }
      totals.add(BigDecimal.valueOf(total, series.scale()));
    }
    return totals;
  }

  /** For each total, the size that its noise exceeds with a probability of {@code miss} at most. */
  List<BigDecimal> margins(Series series, double miss) {
    if (noise == null) {
      return Collections.nCopies(series.size(), BigDecimal.ZERO);
    }
    int[] words = layout.words(series);
    List<BigDecimal> margins = new ArrayList<>(series.size());
    for (int i = 0; i < series.size(); i++) {
      margins.add(new BigDecimal(noise.margin(words[i], words[i + 1], miss), series.scale()));
    }
    return margins;
  }

  /** For each total, its low and its high bound. */
  List<List<BigDecimal>> intervals(Series series, double miss) {
    List<BigDecimal> totals = of(series);
    List<BigDecimal> margins = margins(series, miss);
    return IntStream.range(0, series.size())
        .mapToObj(
            i -> List.of(totals.get(i).subtract(margins.get(i)), totals.get(i).add(margins.get(i))))
        .toList();
  }
}
