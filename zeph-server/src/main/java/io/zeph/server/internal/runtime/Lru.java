package io.zeph.server.internal.runtime;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A cache that forgets the entry that was used longest ago. */
public final class Lru {
  private Lru() {}

  public static <K, V> Map<K, V> map(int capacity) {
    return new LinkedHashMap<>(16, 0.75f, true) {
      private static final long serialVersionUID = 1L;

      @Override
      protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > capacity;
      }
    };
  }

  public static <K, V> Map<K, V> synchronizedMap(int capacity) {
    return Collections.synchronizedMap(map(capacity));
  }
}
