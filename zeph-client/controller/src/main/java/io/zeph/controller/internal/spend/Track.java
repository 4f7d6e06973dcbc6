package io.zeph.controller.internal.spend;

import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** All that one stream has released for one purpose. */
public final class Track {
  private final String stream;
  private final long purposeId;
  private final Purpose purpose;
  private final NavigableMap<Long, Run> runs = new TreeMap<>();

  Track(String stream, long purposeId, Purpose purpose) {
    this.stream = stream;
    this.purposeId = purposeId;
    this.purpose = purpose;
  }

  public String stream() {
    return stream;
  }

  public Purpose purpose() {
    return purpose;
  }

  public Collection<Run> runs() {
    return Collections.unmodifiableCollection(runs.values());
  }

  boolean overlaps(Window window) {
    Map.Entry<Long, Run> last = runs.lowerEntry(window.end());
    return last != null && last.getValue().until() > window.start();
  }

  long windowsIn(Window period) {
    Long first = runs.floorKey(period.start());
    return runs.subMap(first == null ? period.start() : first, period.end()).values().stream()
        .mapToLong(run -> run.windowsIn(period, purpose.series().windows()))
        .sum();
  }

  void load(Run run) {
    runs.put(run.from(), run);
  }

  /** Adds a window that overlaps no run, and merges it with its neighbours. */
  void add(Run window, Ledger ledger) {
    Run run = window;
    Map.Entry<Long, Run> before = runs.lowerEntry(run.from());
    if (before != null && before.getValue().until() == run.from()) {
      run = before.getValue().followedBy(run);
    }
    Run after = runs.remove(run.until());
    if (after != null) {
      run = run.followedBy(after);
      ledger.update(
          "DELETE FROM spent WHERE stream = ? AND purpose = ? AND from_millis = ?",
          stream,
          purposeId,
          after.from());
    }
    runs.put(run.from(), run);
    ledger.update(
        "INSERT OR REPLACE INTO spent VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        stream,
        purposeId,
        run.from(),
        run.until(),
        run.windows(),
        run.leastOwners(),
        run.mostOwners(),
        run.lastAt());
  }
}
