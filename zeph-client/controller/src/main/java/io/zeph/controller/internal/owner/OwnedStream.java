package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.stream.StreamKeys;
import org.jspecify.annotations.Nullable;

/** A stream in memory. */
public final class OwnedStream {
  private final String name;
  private final int number;
  private final HostedOwner owner;

  private final Suspensions suspensions;
  private StreamState state;
  private @Nullable StreamKeys keys;

  /** Of its last annotation, if that was made since the ledger was read. */
  long announcedVersion;

  OwnedStream(
      String name, int number, HostedOwner owner, StreamState state, Suspensions suspensions) {
    this.number = number;
    this.name = name;
    this.owner = owner;
    this.state = state;
    this.suspensions = suspensions;
  }

  public String name() {
    return name;
  }

  /**
   * Stands for it where the ledger lists many streams. It is never used again, and tells nothing
   * once the stream is erased.
   */
  public int number() {
    return number;
  }

  public HostedOwner owner() {
    return owner;
  }

  public StreamState state() {
    return state;
  }

  public boolean isSuspended() {
    return suspensions.holds(name);
  }

  /** Those of the epoch that was last asked for are kept. */
  public StreamKeys keys(int epoch) {
    if (keys == null || keys.epoch() != epoch) {
      keys = new StreamKeys(state.epochs().get(epoch).master(), name, epoch);
    }
    return keys;
  }

  /** The stream as it would be in another state. */
  OwnedStream in(StreamState other) {
    return new OwnedStream(name, number, owner, other, suspensions);
  }

  void setState(StreamState next) {
    state = next;
    keys = null;
  }
}
