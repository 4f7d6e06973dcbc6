package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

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

  /** Takes up what was under way before a restart, once the plans are read. */
  default void resume(ControllerPlans plans) {}

  /** Checks what a request shows of the stream's device, once the policies allow its window. */
  default @Nullable Refusal checkEvidence(LocalMember member, Request request, ReleaseTerms terms) {
    Refusal refusal = Seals.check(request, terms.keys(), terms.schema());
    return refusal == null ? ProvedCounts.check(request, member.plan().plan(), terms) : refusal;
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

  /** When {@link #finishBatch} next has something to do, without any message. */
  default long dueAt() {
    return Long.MAX_VALUE;
  }

  /** Takes a short step that makes later tokens quicker, and says if there are more to take. */
  default boolean workAhead() {
    return false;
  }
}
