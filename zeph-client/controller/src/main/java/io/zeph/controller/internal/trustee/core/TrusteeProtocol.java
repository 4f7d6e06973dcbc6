package io.zeph.controller.internal.trustee.core;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Plan;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A trustee's strategy for one protocol. The caller commits what it writes, and then sends its
 * replies.
 */
public interface TrusteeProtocol {
  /**
   * Takes on a signed plan that lists this trustee, with the roster that the plan vouches for.
   *
   * @return null if it cannot be served
   */
  @Nullable TrusteePlan adopt(Bytes id, Plan plan, PlanRoster roster, TrusteePlans plans);

  /** Whether {@link #adopt} uses the ledger, and so cannot run in the background. */
  default boolean adoptsWithLedger() {
    return false;
  }

  /** Takes any bytes, and tells whether they were a message of this protocol. */
  boolean receive(byte[] message, TrusteePlans plans, Consumer<OutgoingRecord> replies);

  /** Sees each broadcast but a retirement, before the plan store does. */
  default void onBroadcast(Broadcast broadcast, TrusteePlans plans) {}

  /** The service has ended a plan of any protocol. */
  default void onRetire(Bytes plan) {}

  /** Does what falls due with time. */
  void cleanUp(TrusteePlans plans);

  /** How many windows wait for a message or for their time. */
  default int openWindows() {
    return 0;
  }
}
