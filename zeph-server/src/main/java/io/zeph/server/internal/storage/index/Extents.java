package io.zeph.server.internal.storage.index;

import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;

/** For each stream, which of its time has been deleted or rolled up. */
final class Extents {
  private static final int CACHED_STREAMS = 100_000;

  /**
   * What one stream no longer has as records.
   *
   * @param deleted in order, and not touching each other
   * @param rolledUntil no rolled-up sum ends later
   */
  record Extent(List<TickRange> deleted, long rolledUntil) {
    static final Extent WHOLE = new Extent(List.of(), 0);

    boolean isDeletedIn(long from, long until) {
      for (TickRange range : deleted) {
        if (range.overlaps(from, until)) {
          return true;
        }
      }
      return false;
    }
  }

  private final Table<Extent> table;
  private final Map<String, Extent> cache = Caches.map(CACHED_STREAMS);

  Extents(Store state) {
    table = new Table<>(state, FormatId.EXTENT, Extent.class);
  }

  Extent of(String stream) {
    Extent known = cache.get(stream);
    if (known == null) {
      known = table.get(Key.of(stream)).orElse(Extent.WHOLE);
      cache.put(stream, known);
    }
    return known;
  }

  void put(String stream, Extent extent) {
    cache.put(stream, extent);
    if (extent.equals(Extent.WHOLE)) {
      table.delete(Key.of(stream));
    } else {
      table.put(Key.of(stream), extent);
    }
  }
}
