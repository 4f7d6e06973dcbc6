package io.zeph.controller;

/**
 * What became of one item of a batch.
 *
 * @param <T> what the item gives if it succeeds
 */
public sealed interface FleetResult<T> {
  /** The item is done, now or by an earlier call. */
  record Done<T>(T value) implements FleetResult<T> {}

  /** The item has changed nothing. */
  record Refused<T>(Reason reason, String message) implements FleetResult<T> {}

  /** Why an item was refused. */
  enum Reason {
    /** It is wrong in itself, or its owner has no valid certificate. */
    INVALID,
    /** There is no such owner or stream. */
    NOT_FOUND,
    /** The stream is another owner's or another device's, or is suspended. */
    CONFLICT,
    /** No trusted certificate gives the stream a device key. */
    UNTRUSTED_DEVICE
  }
}
