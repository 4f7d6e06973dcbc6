package io.zeph.server.internal.storage;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Every accepted two-server report, still sealed, by stream and round. Only a round's first is
 * kept.
 */
public final class ReportLog {
  /** Its proofs are verified when a plan needs it. */
  record StoredReport(TickRange round, int epoch, Bytes sealed) {}

  private final Table<StoredReport> table;

  public ReportLog(Store records) {
    table = new Table<>(records, FormatId.STORED_REPORT, StoredReport.class);
  }

  /** Returns false if the device has reported that round before. */
  public boolean add(Report report, TickRange round) {
    boolean first = find(report.stream(), report.epoch(), round.until()).isEmpty();
    if (first) {
      table.put(
          keyOf(report.stream(), round.until(), report.epoch()),
          new StoredReport(round, report.epoch(), report.sealed()));
    }
    return first;
  }

  public Optional<Bytes> find(String stream, int epoch, long untilTick) {
    return table.get(keyOf(stream, untilTick, epoch)).map(StoredReport::sealed);
  }

  /** Deletes some of the reports whose rounds touch a range, and says whether that was all. */
  public boolean delete(String stream, TickRange range, int most) {
    List<Key> doomed = new ArrayList<>();
    table.scan(
        Key.of(stream).and(range.from() + 1),
        Key.of(stream).and(Long.MAX_VALUE),
        report ->
            report.round().from() < range.until()
                && doomed.add(keyOf(stream, report.round().until(), report.epoch()))
                && doomed.size() < most);
    doomed.forEach(table::delete);
    return doomed.size() < most;
  }

  private static Key keyOf(String stream, long untilTick, int epoch) {
    return Key.of(stream).and(untilTick).and(epoch);
  }
}
