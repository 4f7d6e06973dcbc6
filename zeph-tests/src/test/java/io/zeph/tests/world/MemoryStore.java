package io.zeph.tests.world;

import io.zeph.server.internal.runtime.Store;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A store that can roll back to its last commit. */
public final class MemoryStore implements Store {
  private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
  private final Deque<Runnable> undo = new ArrayDeque<>();

  @Override
  public byte[] get(byte[] key) {
    return entries.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    remember(key, entries.put(key, value));
  }

  @Override
  public void delete(byte[] key) {
    remember(key, entries.remove(key));
  }

  @Override
  public void scan(byte[] first, byte[] last, Visitor visitor) {
    if (Arrays.compareUnsigned(first, last) <= 0) {
      for (Map.Entry<byte[], byte[]> entry : entries.subMap(first, true, last, true).entrySet()) {
        if (!visitor.visit(entry.getKey(), entry.getValue())) {
          return;
        }
      }
    }
  }

  public NavigableMap<byte[], byte[]> entries() {
    return Collections.unmodifiableNavigableMap(entries);
  }

  void commit() {
    undo.clear();
  }

  void rollBack() {
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }

  private void remember(byte[] key, byte[] old) {
    undo.push(() -> entries.compute(key, (same, newer) -> old));
  }
}
