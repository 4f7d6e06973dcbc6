package io.zeph.controller.internal.budget;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A track with rows of its own in the ledger. */
final class OwnTrack implements Track {
  private final String stream;
  private final long purposeId;
  private final ReleasePurpose purpose;
  private final NavigableMap<Long, ReleaseRun> runs = new TreeMap<>();

  OwnTrack(String stream, long purposeId, ReleasePurpose purpose) {
    this.stream = stream;
    this.purposeId = purposeId;
    this.purpose = purpose;
  }

  @Override
  public String stream() {
    return stream;
  }

  @Override
  public ReleasePurpose purpose() {
    return purpose;
  }

  @Override
  public long purposeId() {
    return purposeId;
  }

  @Override
  public Collection<ReleaseRun> runs() {
    return Collections.unmodifiableCollection(runs.values());
  }

  @Override
  public boolean overlaps(Window window) {
    Map.Entry<Long, ReleaseRun> last = runs.lowerEntry(window.end());
    return last != null && last.getValue().until() > window.start();
  }

  @Override
  public long windowsIn(Window period) {
    Long first = runs.floorKey(period.start());
    return runs.subMap(first == null ? period.start() : first, period.end()).values().stream()
        .mapToLong(run -> run.windowsIn(period, purpose.series().windows()))
        .sum();
  }

  void load(ReleaseRun run) {
    runs.put(run.from(), run);
  }

  /** Adds a window that overlaps no run, and merges it with its neighbours. */
  void add(ReleaseRun window, Ledger ledger) {
    ReleaseRun run = window;
    Map.Entry<Long, ReleaseRun> before = runs.lowerEntry(run.from());
    if (before != null && before.getValue().until() == run.from()) {
      run = before.getValue().followedBy(run);
    }
    ReleaseRun after = runs.remove(run.until());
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
