package io.zeph.server.internal.explain;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Arithmetic on spans of time. A span that ends at {@link #NEVER} has no end. */
final class Spans {
  static final long NEVER = Long.MAX_VALUE;

  private Spans() {}

  static Optional<Window> common(Window one, Window other) {
    Window both =
        new Window(Math.max(one.start(), other.start()), Math.min(one.end(), other.end()));
    return both.start() < both.end() ? Optional.of(both) : Optional.empty();
  }

  /** Those of a query's windows that overlap a span. */
  static Optional<Window> touched(Windows windows, Window query, Window span) {
    return common(query, span)
        .map(
            both ->
                new Window(
                    windows.at(both.start()).start(),
                    both.end() == NEVER ? NEVER : windows.firstFrom(both.end()).start()));
  }

  /** What is left of a span without some holes, which are in order. */
  static List<Window> without(Window span, List<Window> holes) {
    List<Window> rest = new ArrayList<>();
    long from = span.start();
    for (Window hole : holes) {
      common(span, new Window(from, hole.start())).ifPresent(rest::add);
      from = Math.max(from, hole.end());
    }
    common(span, new Window(from, NEVER)).ifPresent(rest::add);
    return rest;
  }

  /** Merges spans that touch or overlap, and puts them in order. */
  static List<Window> joined(List<Window> spans) {
    List<Window> joined = new ArrayList<>();
    for (Window span : spans.stream().sorted(Comparator.comparingLong(Window::start)).toList()) {
      int last = joined.size() - 1;
      if (last >= 0 && joined.get(last).end() >= span.start()) {
        Window before = joined.get(last);
        joined.set(last, new Window(before.start(), Math.max(before.end(), span.end())));
      } else {
        joined.add(span);
      }
    }
    return joined;
  }

  /**
   * The windows between two borders. Rounding absorbs a change of the clocks, and the lengths of
   * months.
   */
  static long count(Windows windows, Window span) {
    return Math.round((double) span.length() / windows.size().meanMillis());
  }

  /** The border that lies so many windows after another. */
  static long after(Windows windows, long border, long count) {
    long size = windows.size().meanMillis();
    return count == 0 ? border : windows.at(border + count * size + size / 2).start();
  }

  static String words(Window span) {
    return span.end() == NEVER
        ? "from %s on".formatted(Instant.ofEpochMilli(span.start()))
        : "from %s to %s"
            .formatted(Instant.ofEpochMilli(span.start()), Instant.ofEpochMilli(span.end()));
  }
}
