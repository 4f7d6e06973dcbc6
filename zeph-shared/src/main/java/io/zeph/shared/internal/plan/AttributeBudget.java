package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Budget;
import java.util.ArrayList;
import java.util.List;

/** A budget that a policy sets for an attribute of a schema. */
public record AttributeBudget(String schema, String attribute, Budget limit) {

  public Window periodAt(long millis) {
    return new Window(limit.periodStart(millis), limit.periodEnd(millis));
  }

  /** Every period that a window overlaps, each of which pays for all of it. */
  public List<Window> periodsOf(Window window) {
    Window first = periodAt(window.start());
    if (window.start() < window.end() && window.end() <= first.end()) {
      return List.of(first);
    }
    List<Window> periods = new ArrayList<>(2);
    for (long at = window.start(); at < window.end(); at = periodAt(at).end()) {
      periods.add(periodAt(at));
    }
    return periods;
  }
}
