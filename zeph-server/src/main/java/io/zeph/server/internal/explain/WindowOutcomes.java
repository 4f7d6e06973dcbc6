package io.zeph.server.internal.explain;

import io.zeph.query.internal.result.Note;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
              Withheld.CONTROLLERS_MISSING,
              Withheld.NO_READINGS,
              Withheld.BUDGET_EXHAUSTED,
              Withheld.INTERVAL_SPENT,
              Withheld.COULD_OVERFLOW,
              Withheld.QUERY_TERMINATED,
              Withheld.CERTIFICATES_INVALID,
              Withheld.CHOSEN_BY_ID)
          .map(Withheld::code)
          .collect(Collectors.toSet());

  /** One window's rows, of which a group can have several. */
  private static final class Rows {
    final Set<Object> releasedGroups = new HashSet<>();
    boolean free = true;
  }

  private final Map<Window, Rows> windows = new TreeMap<>(Comparator.comparingLong(Window::start));
  private boolean complete = true;

  /** Takes a row of a query, as the text of each field or null. */
  public void add(BoundQuery query, Window window, Function<String, @Nullable String> field) {
    Rows rows = windows.computeIfAbsent(window, unused -> new Rows());
    String reason = field.apply(Row.REASON);
    if (reason == null) {
      rows.releasedGroups.add(groupOf(query, field));
    }
    // Kafka can also lose records once tokens are issued, and such a window seldom recovers.
    boolean awaitsRecords =
        Withheld.RECORDS_MISSING.code().equals(reason)
            && query.projection().has(Note.RETRY_UNTIL)
            && field.apply(Note.RETRY_UNTIL.field()) != null;
    // A group that HAVING left out has spent the window without a row.
    boolean unseen =
        query.projection().hasHaving()
            && !query.projection().marksFiltered()
            && !(query.disclosure().scope() == Disclosure.Scope.POPULATION
                && query.groupBy().isEmpty());
    rows.free &= !unseen && reason != null && (awaitsRecords || FREE.contains(reason));
  }

  /** Notes that later rows were not read, so a withheld window may have recovered. */
  void markIncomplete() {
    complete = false;
  }

  /** The time that every group withheld before any token was issued, in order. */
  List<Window> free() {
    return spans(rows -> complete && rows.free);
  }

  /** The time that at least so many groups released, in order. */
  List<Window> releasedBy(long groups) {
    return spans(rows -> rows.releasedGroups.size() >= Math.max(1, groups));
  }

  /** Only a population is released more than once. A single stream may have no name in its row. */
  private static Object groupOf(BoundQuery query, Function<String, @Nullable String> field) {
    if (query.disclosure().scope() != Disclosure.Scope.POPULATION) {
      return new Object();
    }
    return query.projection().outputs().stream()
        .filter(OutputField.Label.class::isInstance)
        .map(label -> Optional.ofNullable(field.apply(label.name())))
        .toList();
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
