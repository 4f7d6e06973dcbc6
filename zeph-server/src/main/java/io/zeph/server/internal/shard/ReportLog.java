package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Every accepted two-server report, still sealed, by stream and round. Only a round's first is
 * kept.
 */
public final class ReportLog {
  /** Its proofs are verified when a plan needs it. */
  record StoredReport(long tick, int epoch, Bytes sealed) {}

  private final Table<StoredReport> table;

  public ReportLog(Store records) {
    table = new Table<>(records, "stored report", '5', StoredReport.class);
  }

  /** Returns false if the device has reported the round that starts at a tick before. */
  boolean add(Report report, long tick) {
    boolean first = find(report.stream(), report.epoch(), tick).isEmpty();
    if (first) {
      table.put(
          keyOf(report.stream(), tick, report.epoch()),
          new StoredReport(tick, report.epoch(), report.sealed()));
    }
    return first;
  }

  Optional<Bytes> find(String stream, int epoch, long tick) {
    return table.get(keyOf(stream, tick, epoch)).map(StoredReport::sealed);
  }

  /** Deletes some of the reports whose rounds start in a range, and says whether that was all. */
  public boolean delete(String stream, TickRange range, int most) {
    List<Key> doomed = new ArrayList<>();
    boolean all =
        table.scan(
            Key.of(stream).and(range.from()),
            Key.of(stream).and(range.until()),
            report ->
                doomed.add(keyOf(stream, report.tick(), report.epoch())) && doomed.size() < most);
    doomed.forEach(table::delete);
    return all;
  }

  private static Key keyOf(String stream, long tick, int epoch) {
    return Key.of(stream).and(tick).and(epoch);
  }
}
