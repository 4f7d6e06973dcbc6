package io.zeph.controller.internal.budget;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes releases into the ledger and the owners' accounts, and reads them back. */
public final class ReleaseLog {
  private record Row(String stream, long purpose, ReleaseRun run) {}

  private record SharedRow(long purpose, ReleaseRun run, int layer, Bytes streams) {}

  private record Numbered(String stream, int number) {}

  private final Ledger ledger;
  private final Map<ReleasePurpose, Long> purposeIds = new HashMap<>();
  private final Map<ReleasePurpose, SharedTracks> shared = new HashMap<>();
  private final Set<SharedTracks> unsaved = new LinkedHashSet<>();
  private final Set<OwnTrack> unsavedOwn = new LinkedHashSet<>();
  private long lastPurposeId;

  /** Many streams in a row have the very same purpose, which is slow to hash. */
  private @Nullable ReleasePurpose lastPurpose;

  private @Nullable SharedTracks lastTracks;

  /** Fills the account of each stream's owner. */
  public ReleaseLog(Ledger ledger, Function<String, Account> accountOfStream) {
    this.ledger = ledger;
    Map<Long, ReleasePurpose> purposes = new HashMap<>();
    for (Map.Entry<Long, ReleasePurpose> stored :
        ledger.query(
            "SELECT id, terms FROM purpose ORDER BY id",
            row -> Map.entry(row.getLong(1), ReleasePurpose.FORMAT.decode(row.getBytes(2))))) {
      purposes.put(stored.getKey(), stored.getValue());
      purposeIds.put(stored.getValue(), stored.getKey());
      lastPurposeId = stored.getKey();
    }
    for (Row row :
        ledger.query(
            "SELECT * FROM spent ORDER BY stream, purpose, from_millis",
            row -> new Row(row.getString("stream"), row.getLong("purpose"), runIn(row)))) {
      ReleasePurpose purpose = Objects.requireNonNull(purposes.get(row.purpose()));
      accountOfStream
          .apply(row.stream())
          .ownTrack(row.stream(), row.purpose(), purpose)
          .load(row.run());
    }
    for (SharedRow row :
        ledger.query(
            "SELECT * FROM spent_together ORDER BY rowid",
            row ->
                new SharedRow(
                    row.getLong("purpose"),
                    runIn(row),
                    row.getInt("layer"),
                    Bytes.wrap(row.getBytes("streams"))))) {
      sharedTracks(Objects.requireNonNull(purposes.get(row.purpose())))
          .load(row.layer(), row.run(), row.streams().toArray());
    }
    Map<Integer, String> names = new HashMap<>();
    ledger
        .query(
            "SELECT name, number FROM stream", row -> new Numbered(row.getString(1), row.getInt(2)))
        .forEach(each -> names.put(each.number(), each.stream()));
    for (SharedTracks tracks : shared.values()) {
      for (int number : tracks.everyStream()) {
        String stream = names.get(number);
        if (stream != null) {
          accountOfStream.apply(stream).add(tracks.trackOf(stream, number));
        }
      }
    }
  }

  /**
   * Records a released window. Nothing undoes this. It is written by {@link #save}, which must come
   * before the commit.
   */
  public void record(
      Account account, String stream, ReleasePurpose purpose, Window window, int owners, long now) {
    OwnTrack track = account.ownTrack(stream, idOf(purpose), purpose);
    track.add(new ReleaseRun(window.start(), window.end(), 1, owners, owners, now));
    unsavedOwn.add(track);
    account.charge(purpose, window);
  }

  /** The same for one of many streams that release a window together. */
  public void recordShared(
      Account account,
      String stream,
      int number,
      ReleasePurpose purpose,
      Window window,
      int owners,
      long now) {
    SharedTracks tracks = sharedTracks(purpose);
    if (tracks.add(number, window, owners, now)) {
      account.add(tracks.trackOf(stream, number));
    }
    unsaved.add(tracks);
    account.charge(purpose, window);
  }

  /** Adds what an owner has released in another ledger. */
  public void inherit(String owner, Account account, Spending spending) {
    for (Spending.OfTrack track : spending.tracks()) {
      OwnTrack own = account.ownTrack(track.stream(), idOf(track.purpose()), track.purpose());
      track.runs().forEach(own::add);
      own.save(ledger);
    }
    account.inherit(spending.restoredAt());
    ledger.update(
        "UPDATE owner SET restored_at = nullif(CAST(? AS BIGINT), ?) WHERE name = ?",
        account.restoredAt(),
        Long.MIN_VALUE,
        owner);
  }

  public void save(long now) {
    unsaved.forEach(tracks -> tracks.save(ledger, now));
    unsaved.clear();
    unsavedOwn.forEach(track -> track.save(ledger));
    unsavedOwn.clear();
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut.
  private SharedTracks sharedTracks(ReleasePurpose purpose) {
    if (lastTracks == null || purpose != lastPurpose) {
      lastTracks =
          shared.computeIfAbsent(purpose, same -> new SharedTracks(idOf(purpose), purpose));
      lastPurpose = purpose;
    }
    return lastTracks;
  }

  private long idOf(ReleasePurpose purpose) {
    return purposeIds.computeIfAbsent(purpose, this::store);
  }

  private long store(ReleasePurpose purpose) {
    ledger.update(
        "INSERT INTO purpose VALUES (?, ?)",
        ++lastPurposeId,
        ReleasePurpose.FORMAT.encode(purpose));
    return lastPurposeId;
  }

  private static ReleaseRun runIn(ResultSet row) throws SQLException {
    return new ReleaseRun(
        row.getLong("from_millis"),
        row.getLong("until_millis"),
        row.getLong("windows"),
        row.getInt("least_owners"),
        row.getInt("most_owners"),
        row.getLong("last_at"));
  }
}
