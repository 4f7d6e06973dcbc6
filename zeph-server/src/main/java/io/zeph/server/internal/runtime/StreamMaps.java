package io.zeph.server.internal.runtime;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Maps from a shard's stream ids, which share one hash table. Each record passes through all of
 * them, and then costs one search. Not thread-safe.
 */
public final class StreamMaps {
  private final Map<String, @Nullable Object[]> rows = new HashMap<>();
  private int columns;
  private @Nullable String recentId;
  private @Nullable Object @Nullable [] recentRow;

  public <V> Column<V> newMap() {
    return new Column<>(columns++);
  }

  /** One of the maps. */
  public final class Column<V> {
    private final int place;

    private Column(int place) {
      this.place = place;
    }

    @SuppressWarnings("unchecked") // Only put fills this place.
    public @Nullable V get(String stream) {
      @Nullable Object[] row = rowOf(stream);
      return row == null || place >= row.length ? null : (V) row[place];
    }

    public void put(String stream, V value) {
      @Nullable Object[] row = rowOf(stream);
      if (row == null || place >= row.length) {
        row = row == null ? new Object[columns] : Arrays.copyOf(row, columns);
        rows.put(stream, row);
        recentRow = row;
      }
      row[place] = value;
    }

    public void remove(String stream) {
      @Nullable Object[] row = rowOf(stream);
      if (row != null && place < row.length) {
        row[place] = null;
        if (Arrays.stream(row).allMatch(Objects::isNull)) {
          rows.remove(stream);
          recentRow = null;
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut.
  private @Nullable Object @Nullable [] rowOf(String stream) {
    if (stream != recentId) {
      recentId = stream;
      recentRow = rows.get(stream);
    }
    return recentRow;
  }
}
