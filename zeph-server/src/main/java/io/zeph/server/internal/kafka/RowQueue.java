package io.zeph.server.internal.kafka;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Keeps a task's rows, in order, for as long as their topic cannot take them. */
final class RowQueue {
  private static final int BYTES_PER_STEP = 8 << 20;

  interface Sink {
    void send(String topic, String query, String launch, byte[] row);
  }

  record WaitingRow(long number, String topic, String query, String launch, Bytes row) {
    Key key() {
      return Key.of(topic).and(number);
    }
  }

  private final Table<WaitingRow> table;
  private final Predicate<String> takesRows;
  private final Sink sink;
  private final ServerCounters counters;
  private final Set<String> blocked = new HashSet<>();
  private long lastNumber;

  RowQueue(Store store, Predicate<String> takesRows, Sink sink, ServerCounters counters) {
    this.table = new Table<>(store, FormatId.WAITING_ROW, WaitingRow.class);
    this.takesRows = takesRows;
    this.sink = sink;
    this.counters = counters;
    table.forEach(
        each -> {
          blocked.add(each.topic());
          lastNumber = Math.max(lastNumber, each.number());
        });
  }

  void send(String topic, String query, String launch, byte[] row) {
    if (!blocked.contains(topic) && takesRows.test(topic)) {
      sink.send(topic, query, launch, row);
    } else {
      WaitingRow waiting = new WaitingRow(++lastNumber, topic, query, launch, Bytes.of(row));
      table.put(waiting.key(), waiting);
      blocked.add(topic);
      counters.count(ServerCounters.Event.ROWS_DELAYED);
    }
  }

  /** Sends some of the rows whose topic is back. */
  void drain() {
    blocked.removeIf(topic -> takesRows.test(topic) && drain(topic));
  }

  private boolean drain(String topic) {
    List<WaitingRow> rows = new ArrayList<>();
    long[] bytes = {0};
    boolean all =
        table.scan(
            Key.of(topic).and(0),
            Key.of(topic).and(lastNumber),
            each -> {
              rows.add(each);
              bytes[0] += each.row().length();
              return bytes[0] < BYTES_PER_STEP;
            });
    for (WaitingRow each : rows) {
      table.delete(each.key());
      sink.send(topic, each.query(), each.launch(), each.row().toArray());
    }
    return all;
  }
}
