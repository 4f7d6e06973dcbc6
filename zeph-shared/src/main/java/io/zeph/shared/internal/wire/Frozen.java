package io.zeph.shared.internal.wire;

/** A record with the fields that a release stored. It never changes, and is only ever read. */
public interface Frozen<T> {
  /** The same value as today's type. */
  T upgrade();
}
