package io.zeph.query.internal.result;

import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * The totals behind the values that one released row shows, and no others.
 *
 * @param totals in the order of a {@link ShownSeries}
 * @param hidden the indexes of those that the row suppresses. They are 0 here.
 * @param noiseMillionths how many discrete Laplace draws are in each word, over all of a revised
 *     row's parts
 */
public record ShownTotals(Words totals, List<Integer> hidden, long noiseMillionths) {
  static final double MILLION = 1e6;
}
