package io.zeph.server.internal.explain;

import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.Window;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Collects one launch's rows, and tells which windows have cost nothing and which are certainly
 * spent. A window can be neither.
 */
public final class WindowOutcomes {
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

  /** Counts one window's rows, of which each group has one. */
  private record Rows(int released, boolean free) {
    Rows plus(Rows other) {
      return new Rows(released + other.released, free && other.free);
    }
  }

  private final Map<Window, Rows> windows = new TreeMap<>(Comparator.comparingLong(Window::start));

  /** Takes an empty reason for a row that is not withheld. */
  public void add(Window window, String reason) {
    windows.merge(window, new Rows(reason.isEmpty() ? 1 : 0, FREE.contains(reason)), Rows::plus);
  }

  /** The time that every group withheld before any token was issued, in order. */
  List<Window> free() {
    return spans(Rows::free);
  }

  /** The time that at least so many groups released, in order. */
  List<Window> releasedBy(long groups) {
    return spans(rows -> rows.released() >= Math.max(1, groups));
  }

  private List<Window> spans(Predicate<Rows> wanted) {
    List<Window> chosen =
        windows.entrySet().stream()
            .filter(each -> wanted.test(each.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    return Spans.joined(chosen).stream()
        .sorted(Comparator.comparingLong(Window::length).reversed())
        .limit(MAX_SPANS)
        .sorted(Comparator.comparingLong(Window::start))
        .toList();
  }
}
