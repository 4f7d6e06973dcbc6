package io.zeph.query.internal.result;

import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Chooses the fewest totals to decrypt from which every {@link Series} of a select list can be
 * added up, and knows where each series lies in the decrypted vector.
 */
public final class Layout {
  private record Part(Column column, Term term) {}

  private record Placement(int firstWord, List<Integer> cuts) {}

  private final List<Opening> openings = new ArrayList<>();
  private final Map<Part, Placement> placements = new HashMap<>();

  public Layout(List<OutputField> outputs) {
    int words = 0;
    for (var entry : refinements(outputs).entrySet()) {
      Column column = entry.getKey();
      List<List<Integer>> rows = new ArrayList<>();
      for (var part : entry.getValue().entrySet()) {
        Term term = part.getKey();
        List<Integer> cuts = List.copyOf(part.getValue());
        placements.put(new Part(column, term), new Placement(words + rows.size(), cuts));
        for (int i = 1; i < cuts.size(); i++) {
          rows.add(
              IntStream.range(cuts.get(i - 1), cuts.get(i))
                  .mapToObj(cell -> column.element(cell, term))
                  .toList());
        }
      }
      openings.add(new Opening(column.id(), rows));
      words += rows.size();
    }
  }

  public List<Opening> openings() {
    return List.copyOf(openings);
  }

  /** For each cut of a series, the index of the output word that begins there. */
  int[] words(Series series) {
    Placement placement =
        Objects.requireNonNull(placements.get(new Part(series.column(), series.term())));
    return series.cuts().stream()
        .mapToInt(at -> placement.firstWord() + Collections.binarySearch(placement.cuts(), at))
        .toArray();
  }

  private static Map<Column, Map<Term, SortedSet<Integer>>> refinements(List<OutputField> outputs) {
    Map<Column, Map<Term, SortedSet<Integer>>> cuts = new LinkedHashMap<>();
    for (OutputField output : outputs) {
      for (Series series : output.series()) {
        cuts.computeIfAbsent(series.column(), column -> new EnumMap<>(Term.class))
            .computeIfAbsent(series.term(), term -> new TreeSet<>())
            .addAll(series.cuts());
      }
    }
    return cuts;
  }
}
