package io.zeph.controller.internal.budget;

import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Writes releases into the ledger and the owners' accounts, and reads them back. */
public final class ReleaseLog {
  private record Row(String stream, long purpose, ReleaseRun run) {}

  private final Ledger ledger;
  private final Map<ReleasePurpose, Long> purposeIds = new HashMap<>();
  private long lastPurposeId;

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
    for (Row row : readRuns(ledger)) {
      ReleasePurpose purpose = Objects.requireNonNull(purposes.get(row.purpose()));
      accountOfStream
          .apply(row.stream())
          .track(row.stream(), row.purpose(), purpose)
          .load(row.run());
    }
  }

  /** Records a released window. Nothing undoes this. */
  public void record(
      Account account, String stream, ReleasePurpose purpose, Window window, int owners, long now) {
    account
        .track(stream, purposeIds.computeIfAbsent(purpose, this::store), purpose)
        .add(new ReleaseRun(window.start(), window.end(), 1, owners, owners, now), ledger);
    account.charge(purpose, window);
  }

  private long store(ReleasePurpose purpose) {
    ledger.update(
        "INSERT INTO purpose VALUES (?, ?)",
        ++lastPurposeId,
        ReleasePurpose.FORMAT.encode(purpose));
    return lastPurposeId;
  }

  private static List<Row> readRuns(Ledger ledger) {
    return ledger.query(
        """
        SELECT stream, purpose, from_millis, until_millis, windows, least_owners, most_owners,
          last_at FROM spent\
        """,
        row ->
            new Row(
                row.getString(1),
                row.getLong(2),
                new ReleaseRun(
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getInt(6),
                    row.getInt(7),
                    row.getLong(8))));
  }
}
