package io.zeph.server.internal.catalog;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.shared.internal.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the planner needs to know of a stream.
 *
 * @param controller the id of the owner's keys
 */
public record Listing(
    String stream,
    Identity owner,
    Bytes controller,
    String schema,
    long tickMillis,
    Map<String, String> metadata,
    Policy policy,
    long policySinceMillis,
    List<Device> devices) {

  /** What the device of one epoch sends. */
  public record Equipment(Set<Bytes> columns, Set<String> rawAttributes, boolean perEvent) {}

  /** An epoch, which lasts until the next one begins. */
  public record Device(long fromTick, Equipment equipment) {}
}
