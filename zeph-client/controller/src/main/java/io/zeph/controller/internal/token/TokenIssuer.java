package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import java.util.Collection;

/**
 * How a protocol gets from an accepted request to a token. The {@link WindowDispatcher} calls it
 * only with that protocol's plans. Before each token, an issuer must run the {@link PolicyEnforcer}
 * again, and afterwards {@linkplain TokenContext#spend spend} the window in the same transaction.
 */
public interface TokenIssuer {
  /**
   * Whether a claim that the ledger has room for gets its token from {@link #issueDue} in the same
   * batch. If not, it is stored and answered with READY, and its token waits for the member set.
   */
  default boolean issuesAtOnce() {
    return false;
  }

  /** A claim has passed every check. This is called again whenever it is checked anew. */
  void onAccepted(Claim claim);

  /** A claim is gone: answered, refused or expired. */
  default void onFreed(Claim claim) {}

  /**
   * Answers a repeated request for a window that the stream has released. False if no token of this
   * plan is stored for it.
   */
  default boolean resend(LocalMember member, Request request) {
    return false;
  }

  /**
   * The service has fixed a window's member set. The addressed parties' claims on that window are
   * freed afterwards.
   *
   * @param addressed those whose tag on the message is good
   */
  default void onMemberSet(
      HeldPlan plan, Broadcast.Members message, Bytes setHash, Collection<Participant> addressed) {}

  /** Issues the tokens that wait for nothing, and tells whether any were due. */
  default boolean issueDue() {
    return false;
  }

  /** The batch is about to be committed. */
  default void finishBatch() {}

  /** Takes a short step that makes later tokens quicker, and says if there are more to take. */
  default boolean workAhead() {
    return false;
  }
}
