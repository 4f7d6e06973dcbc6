package io.zeph.server.internal.explain;

import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects one launch's rows, and tells in which windows no group has cost anything. */
public final class WithheldWindows {
  /** A forecast's work grows with their number, so only the longest are kept. */
  private static final int MAX_SPANS = 32;

  /** These are decided before a set is fixed, and so before any token is issued. */
  private static final Set<String> FREE =
      Stream.of(
              Withheld.POPULATION_BELOW_MINIMUM,
              Withheld.BUDGET_EXHAUSTED,
              Withheld.INTERVAL_SPENT,
              Withheld.COULD_OVERFLOW,
              Withheld.QUERY_TERMINATED,
              Withheld.CERTIFICATES_INVALID,
              Withheld.CHOSEN_BY_ID)
          .map(Withheld::code)
          .collect(Collectors.toSet());

  private final Map<Window, Boolean> free = new TreeMap<>(Comparator.comparingLong(Window::start));

  /** Takes an empty reason for a row that is not withheld. */
  public void add(Window window, String reason) {
    free.merge(window, FREE.contains(reason), Boolean::logicalAnd);
  }

  /** In order. */
  public List<Window> spans() {
    List<Window> spans = new ArrayList<>();
    free.forEach(
        (window, isFree) -> {
          int last = spans.size() - 1;
          if (isFree && last >= 0 && spans.get(last).end() == window.start()) {
            spans.set(last, new Window(spans.get(last).start(), window.end()));
          } else if (isFree) {
            spans.add(window);
          }
        });
    return spans.stream()
        .sorted(Comparator.comparingLong(Window::length).reversed())
        .limit(MAX_SPANS)
        .sorted(Comparator.comparingLong(Window::start))
        .toList();
  }
}
