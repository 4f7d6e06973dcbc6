package io.zeph.controller.internal.budget;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A track with rows of its own in the ledger. */
final class OwnTrack implements Track {
  private final String stream;
  private final long purposeId;
  private final ReleasePurpose purpose;
  private final NavigableMap<Long, ReleaseRun> runs = new TreeMap<>();

  /** The starts of the runs that have changed or gone since the last {@link #save}. */
  private @Nullable Set<Long> unsaved;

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
  void add(ReleaseRun window) {
    if (unsaved == null) {
      unsaved = new TreeSet<>();
    }
    ReleaseRun run = window;
    Map.Entry<Long, ReleaseRun> before = runs.lowerEntry(run.from());
    if (before != null && before.getValue().until() == run.from()) {
      run = before.getValue().followedBy(run);
    }
    ReleaseRun after = runs.remove(run.until());
    if (after != null) {
      run = run.followedBy(after);
      unsaved.add(after.from());
    }
    runs.put(run.from(), run);
    unsaved.add(run.from());
  }

  /** Writes each changed run once, however many windows it has gained. */
  void save(Ledger ledger) {
    for (long from : Objects.requireNonNullElse(unsaved, Set.<Long>of())) {
      ReleaseRun run = runs.get(from);
      if (run == null) {
        ledger.update(
            "DELETE FROM spent WHERE stream = ? AND purpose = ? AND from_millis = ?",
            stream,
            purposeId,
            from);
      } else {
        write(run, ledger);
      }
    }
    unsaved = null;
  }

  private void write(ReleaseRun run, Ledger ledger) {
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
