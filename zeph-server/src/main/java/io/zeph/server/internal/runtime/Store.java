package io.zeph.server.internal.runtime;

import org.jspecify.annotations.Nullable;

/**
 * A sorted key-value store whose writes commit together with the input consumed and the messages
 * sent.
 */
public interface Store {
  /** Sees entries in key order, and returns false to stop. It must not write to the store. */
  interface Visitor {
    boolean visit(byte[] key, byte[] value);
  }

  byte @Nullable [] get(byte[] key);

  void put(byte[] key, byte[] value);

  void delete(byte[] key);

  /** Visits the keys from {@code first} to {@code last}, both included. */
  void scan(byte[] first, byte[] last, Visitor visitor);
}
