package io.zeph.server.internal.storage.index;

import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For each stream, which of its time has been deleted or rolled up. */
final class Extents {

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
  private final Map<String, Extent> cache = new HashMap<>();

  /** Whether every stored extent is in the cache, which then holds no others. */
  private final boolean knowsAll;

  Extents(Store state) {
    table = new Table<>(state, FormatId.EXTENT, Extent.class);
    knowsAll = table.scanFrom(Key.of(""), extent -> false);
  }

  Extent of(String stream) {
    if (knowsAll) {
      return cache.getOrDefault(stream, Extent.WHOLE);
    }
    Extent known = cache.get(stream);
    if (known == null) {
      known = table.get(Key.of(stream)).orElse(Extent.WHOLE);
      cache.put(stream, known);
    }
    return known;
  }

  void put(String stream, Extent extent) {
    if (extent.equals(Extent.WHOLE)) {
      cache.remove(stream);
      table.delete(Key.of(stream));
    } else {
      cache.put(stream, extent);
      table.put(Key.of(stream), extent);
    }
  }
}
