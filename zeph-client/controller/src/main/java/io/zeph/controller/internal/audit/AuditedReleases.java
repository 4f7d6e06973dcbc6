package io.zeph.controller.internal.audit;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.budget.ReleaseRun;
import io.zeph.controller.internal.budget.Track;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.schema.Budget;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The runs of released windows as they were when they last entered a chain. Runs only grow and
 * join, so what a run has beyond the earlier ones inside it is new.
 */
record AuditedReleases(Ledger ledger) {
  private record Known(long from, long until, long windows) {}

  private record Found(long issued, AuditEvent event) {}

  /** Returns an event for each run that has grown, and remembers it as it is now. */
  List<AuditEvent> takeNew(Account account) {
    List<Found> found = new ArrayList<>();
    for (Track track : account.tracks()) {
      NavigableMap<Long, Known> known = known(track);
      for (ReleaseRun run : track.runs()) {
        Collection<Known> inside = known.subMap(run.from(), run.until()).values();
        long windows = run.windows() - inside.stream().mapToLong(Known::windows).sum();
        if (windows > 0) {
          found.add(new Found(run.lastAt(), describe(track, run, inside, windows)));
          remember(track, run);
        }
      }
    }
    return found.stream()
        .sorted(Comparator.comparingLong(Found::issued))
        .map(Found::event)
        .toList();
  }

  private NavigableMap<Long, Known> known(Track track) {
    NavigableMap<Long, Known> byStart = new TreeMap<>();
    ledger
        .query(
            "SELECT from_millis, until_millis, windows FROM audited_run WHERE stream = ? AND"
                + " purpose = ?",
            row -> new Known(row.getLong(1), row.getLong(2), row.getLong(3)),
            track.stream(),
            track.purposeId())
        .forEach(run -> byStart.put(run.from(), run));
    return byStart;
  }

  private void remember(Track track, ReleaseRun run) {
    ledger.update(
        "DELETE FROM audited_run WHERE stream = ? AND purpose = ? AND from_millis >= ? AND"
            + " from_millis < ?",
        track.stream(),
        track.purposeId(),
        run.from(),
        run.until());
    ledger.update(
        "INSERT INTO audited_run VALUES (?, ?, ?, ?, ?)",
        track.stream(),
        track.purposeId(),
        run.from(),
        run.until(),
        run.windows());
  }

  private static AuditEvent describe(
      Track track, ReleaseRun run, Collection<Known> inside, long windows) {
    List<Map<String, String>> periods = new ArrayList<>();
    long from = run.from();
    for (Known earlier : inside) {
      addPeriod(periods, from, earlier.from());
      from = earlier.until();
    }
    addPeriod(periods, from, run.until());
    ReleasePurpose.Series series = track.purpose().series();
    return AuditEvent.of("released", track.stream())
        .with("service", series.service())
        .with("query", series.query())
        .with("scope", series.scope().name().toLowerCase(Locale.ROOT))
        .with("attributes", track.purpose().attributes())
        .with("periods", periods)
        .with("windows", windows)
        .with("epsilon", Budget.epsilon(series.epsilonMicros()))
        .with("least_owners", run.leastOwners())
        .with("last_issued", Instant.ofEpochMilli(run.lastAt()));
  }

  private static void addPeriod(List<Map<String, String>> periods, long from, long until) {
    if (from < until) {
      periods.add(
          new TreeMap<>(
              Map.of(
                  "from", Instant.ofEpochMilli(from).toString(),
                  "until", Instant.ofEpochMilli(until).toString())));
    }
  }
}
