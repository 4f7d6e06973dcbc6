package io.zeph.controller.internal.budget;

import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What one owner has released. Spent time and spent budget both follow from the runs, so they
 * outlive plans, policies and schema versions, and hold for a budget with any other period too.
 */
public final class Account {

  private static final int CACHED_TOTALS = 8;

  private record Pot(String schema, String attribute, Window period) {}

  private final Map<String, List<Track>> tracks = new TreeMap<>();
  private final Map<Pot, Long> totals = new HashMap<>();
  private long restoredAt;

  /** Takes the time of the last restore from a backup, or {@link Long#MIN_VALUE}. */
  public Account(long restoredAt) {
    this.restoredAt = restoredAt;
  }

  public long restoredAt() {
    return restoredAt;
  }

  /** Whether a restore may have lost answers, which can be a little ahead of the clock. */
  public boolean mayHaveForgotten(Window time) {
    return TimeBounds.mayHaveForgotten(restoredAt, time);
  }

  public List<Track> tracks() {
    return tracks.values().stream().flatMap(List::stream).toList();
  }

  public List<Track> tracksOf(String stream) {
    return Collections.unmodifiableList(tracks.getOrDefault(stream, List.of()));
  }

  public boolean hasAnswered(String stream, ReleasePurpose.Series series, Window window) {
    for (Track track : tracks.getOrDefault(stream, List.of())) {
      if (track.overlaps(window) && track.purpose().series().equals(series)) {
        return true;
      }
    }
    return false;
  }

  public boolean isSpent(String stream, ReleasePurpose purpose, Window window) {
    for (Track track : tracks.getOrDefault(stream, List.of())) {
      if (track.overlaps(window) && track.purpose().rulesOut(purpose)) {
        return true;
      }
    }
    return false;
  }

  /** In millionths. Nothing is left of a period in which a restore may have lost charges. */
  public long remaining(AttributeBudget budget, Window period) {
    return mayHaveForgotten(period)
        ? 0
        : Math.max(0, budget.limit().epsilonMicros() - charged(budget, period));
  }

  public long charged(AttributeBudget budget, Window period) {
    if (totals.size() > CACHED_TOTALS) {
      totals.clear();
    }
    return totals.computeIfAbsent(
        new Pot(budget.schema(), budget.attribute(), period), this::addUp);
  }

  /** The end of the last window that was charged to a budget, or may have been, or else 0. */
  public long chargedUntil(AttributeBudget budget) {
    return tracks().stream()
        .filter(track -> track.purpose().cost(budget.schema(), budget.attribute()) > 0)
        .flatMap(track -> track.runs().stream())
        .mapToLong(ReleaseRun::until)
        .reduce(Math.max(0, restoredAt + TimeBounds.CLOCK_SKEW_MILLIS), Math::max);
  }

  /** The end of the last window in which a stream released one of some attributes, or else 0. */
  public long releasedUntil(String stream, Collection<String> attributes) {
    return tracks.getOrDefault(stream, List.of()).stream()
        .filter(track -> !Collections.disjoint(track.purpose().attributes(), attributes))
        .flatMap(track -> track.runs().stream())
        .mapToLong(ReleaseRun::until)
        .reduce(0, Math::max);
  }

  private long addUp(Pot pot) {
    long total = 0;
    for (Track track : tracks()) {
      long cost = track.purpose().cost(pot.schema(), pot.attribute());
      if (cost > 0) {
        total = Math.addExact(total, Math.multiplyExact(cost, track.windowsIn(pot.period())));
      }
    }
    return total;
  }

  /** Takes over what another ledger may have forgotten, once its runs have been added. */
  void inherit(long otherRestoredAt) {
    restoredAt = Math.max(restoredAt, otherRestoredAt);
    totals.clear();
  }

  OwnTrack ownTrack(String stream, long purposeId, ReleasePurpose purpose) {
    for (Track track : tracksOf(stream)) {
      if (track instanceof OwnTrack own && own.purpose().equals(purpose)) {
        return own;
      }
    }
    OwnTrack track = new OwnTrack(stream, purposeId, purpose);
    add(track);
    return track;
  }

  void add(Track track) {
    tracks.computeIfAbsent(track.stream(), unused -> new ArrayList<>(1)).add(track);
  }

  void charge(ReleasePurpose purpose, Window window) {
    if (!purpose.budgeted().isEmpty()) {
      totals.replaceAll(
          (pot, total) ->
              pot.period().overlaps(window)
                  ? total + purpose.cost(pot.schema(), pot.attribute())
                  : total);
    }
  }
}
