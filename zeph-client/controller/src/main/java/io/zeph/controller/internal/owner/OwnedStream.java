package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.stream.StreamAuth;
import java.util.HashMap;
import java.util.Map;

/** A stream in memory. */
public final class OwnedStream {
  private final String name;
  private final int number;
  private final HostedOwner owner;
  private final Map<Integer, StreamAuth> auths = new HashMap<>(2);
  private final Suspensions suspensions;
  private StreamState state;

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

  public StreamAuth auth(int epoch) {
    return auths.computeIfAbsent(
        epoch, number -> StreamAuth.create(state.epochs().get(number).master(), name, number));
  }

  /** The stream as it would be in another state. */
  OwnedStream in(StreamState other) {
    return new OwnedStream(name, number, owner, other, suspensions);
  }

  void setState(StreamState next) {
    state = next;
    auths.clear();
  }
}
