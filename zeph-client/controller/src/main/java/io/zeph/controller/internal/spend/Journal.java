package io.zeph.controller.internal.spend;

import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.shared.internal.plan.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Writes releases into the ledger and the owners' accounts, and reads them back. */
public final class Journal {
  private record Row(String stream, long purpose, Run run) {}

  private final Ledger ledger;
  private final Map<Purpose, Long> purposeIds = new HashMap<>();
  private long lastPurposeId;

  /** Fills the account of each stream's owner. */
  public Journal(Ledger ledger, Function<String, Account> accountOfStream) {
    this.ledger = ledger;
    Map<Long, Purpose> purposes = new HashMap<>();
    for (Map.Entry<Long, Purpose> stored :
        ledger.query(
            "SELECT id, terms FROM purpose ORDER BY id",
            row -> Map.entry(row.getLong(1), Purpose.FORMAT.decode(row.getBytes(2))))) {
      purposes.put(stored.getKey(), stored.getValue());
      purposeIds.put(stored.getValue(), stored.getKey());
      lastPurposeId = stored.getKey();
    }
    for (Row row : readRuns(ledger)) {
      Purpose purpose = Objects.requireNonNull(purposes.get(row.purpose()));
      accountOfStream
          .apply(row.stream())
          .track(row.stream(), row.purpose(), purpose)
          .load(row.run());
    }
  }

  /** There are no refunds. */
  public void record(
      Account account, String stream, Purpose purpose, Window window, int owners, long now) {
    account
        .track(stream, purposeIds.computeIfAbsent(purpose, this::store), purpose)
        .add(new Run(window.start(), window.end(), 1, owners, owners, now), ledger);
    account.charge(purpose, window);
  }

  private long store(Purpose purpose) {
    ledger.update(
        "INSERT INTO purpose VALUES (?, ?)", ++lastPurposeId, Purpose.FORMAT.encode(purpose));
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
                new Run(
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getInt(6),
                    row.getInt(7),
                    row.getLong(8))));
  }
}
