package io.zeph.server.internal.runtime;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** Thread-safe maps and sets that forget rarely used entries beyond a size. */
public final class Caches {
  private Caches() {}

  /** Evicts on the caller's thread, so that a simulation can be repeated. */
  public static <K, V> Map<K, V> map(int capacity) {
    return Caffeine.newBuilder()
        .maximumSize(capacity)
        .executor(Runnable::run)
        .<K, V>build()
        .asMap();
  }

  public static <T> Set<T> set(int capacity) {
    return Collections.newSetFromMap(map(capacity));
  }
}
