package io.zeph.controller.internal.budget;

import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one owner has released. Spent time and spent budget both follow from the runs, so they
 * outlive plans, policies and schema versions, and hold for a budget with any other period too.
 */
public final class Account {

  private static final int CACHED_TOTALS = 8;

  /**
   * What has been charged to a budget in a period. They form a list, which is smaller than a map.
   */
  private static final class Pot {
    final String schema;
    final String attribute;
    final Window period;
    final @Nullable Pot older;
    long total;

    Pot(AttributeBudget budget, Window period, @Nullable Pot older) {
      this.schema = budget.schema();
      this.attribute = budget.attribute();
      this.period = period;
      this.older = older;
    }
  }

  private long restoredAt;

  private final ByStream<Track> tracks = new ByStream<>(Track::stream);

  private @Nullable Pot newest;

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
    return tracks;
  }

  public List<Track> tracksOf(String stream) {
    return tracks.of(stream);
  }

  public boolean hasAnswered(String stream, ReleasePurpose.Series series, Window window) {
    for (Track track : tracksOf(stream)) {
      if (track.overlaps(window) && track.purpose().series().equals(series)) {
        return true;
      }
    }
    return false;
  }

  public boolean isSpent(String stream, ReleasePurpose purpose, Window window) {
    for (Track track : tracksOf(stream)) {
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
    int cached = 0;
    for (Pot pot = newest; pot != null; pot = pot.older) {
      if (pot.period.equals(period)
          && pot.attribute.equals(budget.attribute())
          && pot.schema.equals(budget.schema())) {
        return pot.total;
      }
      cached++;
    }
    Pot pot = new Pot(budget, period, cached < CACHED_TOTALS ? newest : null);
    pot.total = addUp(pot);
    newest = pot;
    return pot.total;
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
    return tracksOf(stream).stream()
        .filter(track -> !Collections.disjoint(track.purpose().attributes(), attributes))
        .flatMap(track -> track.runs().stream())
        .mapToLong(ReleaseRun::until)
        .reduce(0, Math::max);
  }

  private long addUp(Pot pot) {
    long total = 0;
    for (Track track : tracks()) {
      long cost = track.purpose().cost(pot.schema, pot.attribute);
      if (cost > 0) {
        total = Math.addExact(total, Math.multiplyExact(cost, track.windowsIn(pot.period)));
      }
    }
    return total;
  }

  /** Takes over what another ledger may have forgotten, once its runs have been added. */
  void inherit(long otherRestoredAt) {
    restoredAt = Math.max(restoredAt, otherRestoredAt);
    newest = null;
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
    tracks.insert(track);
  }

  void charge(ReleasePurpose purpose, Window window) {
    for (Pot pot = newest; pot != null; pot = pot.older) {
      if (pot.period.overlaps(window)) {
        pot.total += purpose.cost(pot.schema, pot.attribute);
      }
    }
  }
}
