package io.zeph.server.internal.message;

import io.zeph.query.internal.sql.Bound;
import io.zeph.shared.internal.plan.Windows;

/** The time in which a query's windows start. */
public record Period(long fromMillis, long untilMillis) {
  /** From the query's start time, or else from the window that is running. */
  public static Period of(Bound query, long now) {
    Period own = ownLimits(query);
    return query.startMillis() == null ? own.from(query.windows().step().at(now).start()) : own;
  }

  /** The windows that overlap a time, within the query's own limits. */
  public static Period covering(Bound query, long fromMillis, long untilMillis) {
    Windows windows = query.windows().step();
    return ownLimits(query)
        .within(new Period(windows.at(fromMillis).start(), windows.firstFrom(untilMillis).start()));
  }

  public Period from(long millis) {
    return new Period(Math.max(fromMillis, millis), untilMillis);
  }

  /** How many windows of a size have ended. */
  public long pastWindows(long sizeMillis, long now) {
    return Math.max(0, Math.min(now, untilMillis) - fromMillis) / sizeMillis;
  }

  public boolean isEmpty() {
    return fromMillis >= untilMillis;
  }

  public Period within(Period other) {
    return new Period(
        Math.max(fromMillis, other.fromMillis), Math.min(untilMillis, other.untilMillis));
  }

  private static Period ownLimits(Bound query) {
    Windows windows = query.windows().step();
    Long start = query.startMillis();
    Long end = query.endMillis();
    return new Period(
        start == null ? Long.MIN_VALUE : windows.firstFrom(start).start(),
        end == null ? Long.MAX_VALUE : windows.at(end).start());
  }

  public boolean contains(long start) {
    return start >= fromMillis && start < untilMillis;
  }
}
