package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.KeyEnvelope;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The encrypted keys that owners have published for grants with a resolution, for each window and
 * column. The transformer only passes them on to readers.
 */
final class EnvelopeTable {
  record StoredEnvelope(long resolution, KeyEnvelope envelope) {}

  private final Table<StoredEnvelope> table;

  EnvelopeTable(Store records) {
    table = new Table<>(records, FormatId.ENVELOPE, StoredEnvelope.class);
  }

  void put(String stream, long resolution, KeyEnvelope envelope) {
    table.put(key(stream, resolution, envelope), new StoredEnvelope(resolution, envelope));
  }

  Optional<KeyEnvelope> find(String stream, long resolution, int epoch, Bytes column, long tick) {
    return table
        .get(key(stream, resolution, new KeyEnvelope(epoch, column, tick, Bytes.EMPTY)))
        .map(StoredEnvelope::envelope);
  }

  /** Deletes up to so many whose windows start in a range, and says whether that was all. */
  boolean delete(String stream, TickRange range, int most) {
    List<Key> keys = new ArrayList<>();
    boolean all =
        table.scan(
            Key.of(stream).and(range.from()),
            Key.of(stream).and(range.until()),
            each ->
                keys.add(key(stream, each.resolution(), each.envelope())) && keys.size() < most);
    keys.forEach(table::delete);
    return all;
  }

  private static Key key(String stream, long resolution, KeyEnvelope envelope) {
    return Key.of(stream)
        .and(envelope.tick())
        .and(resolution)
        .and(envelope.epoch())
        .and(envelope.column());
  }
}
