package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Collections;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * How a stream would take part in a query. The defaults describe a stream whose controller sends
 * window tokens.
 */
public interface Contribution {
  Contribution TOKENS = new Contribution() {};

  /** A controller gives no token for an attribute that its device reports under two-server. */
  static Checked<Contribution> ofController(CatalogStream.Device device, OutputMap map) {
    CatalogStream.Registered registered = device.registered();
    return registered != null
            && !Collections.disjoint(registered.device().terms().attributes(), map.sources())
        ? Checked.refuse(Refusal.REPORTED_BY_DEVICE)
        : Checked.accept(TOKENS);
  }

  /** The attributes that no other query may release at the same time. */
  default Set<String> exclusive(Demands demands) {
    return demands.exclusive();
  }

  /** Whether the owner can have only one such stream in noisy queries of an attribute. */
  default boolean isChargedPerOwner() {
    return false;
  }

  /**
   * The time from which a consent that was given in advance covers some attributes, or the largest
   * number if it does not. Empty if the controller is asked about each window instead.
   */
  default OptionalLong consentFrom(Set<String> attributes, long now) {
    return OptionalLong.empty();
  }

  /** What the parties are told of the stream. */
  default RosterEntry rosterEntry(CatalogStream stream, boolean counted) {
    return new RosterEntry(stream.id(), stream.owner().certificate(), counted)
        .with(stream.delegation());
  }

  /** What shards and coordinators need to add up its device's reports. */
  default Optional<ReportingDevice> reportingDevice() {
    return Optional.empty();
  }

  /** Names the key that the contribution depends on, if any. Another key needs a new plan. */
  default Optional<Bytes> keyId() {
    return Optional.empty();
  }
}
