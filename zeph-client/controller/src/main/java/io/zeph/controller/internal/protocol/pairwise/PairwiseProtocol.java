package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.TokenIssuer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * A controller under pairwise masks. It answers a request with READY, and makes its token once the
 * service has fixed the window's member set.
 */
public final class PairwiseProtocol implements TokenIssuer {
  private record PlanWindow(Bytes plan, Window window) {}

  private final TokenContext tokens;
  private final Precomputations precomputations;

  /** Stored tokens by party, read once in a batch. One that has been sent again is empty. */
  private final Map<PlanWindow, Map<Bytes, Bytes>> sentBefore = new HashMap<>();

  private PairwiseProtocol(TokenContext tokens) {
    this.tokens = tokens;
    this.precomputations = new Precomputations(tokens.party().random());
  }

  public static ControllerProtocol create(TokenContext tokens, OwnerStore owners) {
    PlanDelivery.WholeRoster plans =
        (id, plan, roster) -> new PairwisePlan(tokens.party(), owners, id, plan, roster);
    return new ControllerProtocol(EnrolmentRules.NONE, plans, new PairwiseProtocol(tokens));
  }

  @Override
  public void onAccepted(Claim claim) {
    precomputations.add(claim);
  }

  @Override
  public void onFreed(Claim claim) {
    precomputations.remove(claim);
  }

  @Override
  public void onMemberSet(
      HeldPlan plan, Broadcast.Members message, Bytes setHash, Collection<Participant> addressed) {
    new SetAnswerer(tokens, precomputations, (PairwisePlan) plan, message, setHash)
        .answer(addressed);
    sentBefore.remove(new PlanWindow(plan.id(), message.window()));
  }

  /** One copy answers the requests for all of a party's streams. */
  @Override
  public boolean resend(LocalMember member, Request request) {
    Bytes token =
        sentBefore
            .computeIfAbsent(
                new PlanWindow(request.plan(), request.window()),
                key -> new HashMap<>(tokens.answers().find(key.plan(), key.window())))
            .replace(request.party(), Bytes.EMPTY);
    if (token != null && token.length() > 0) {
      tokens.replies().resend(member.plan(), token);
    }
    return token != null;
  }

  @Override
  public void finishBatch() {
    sentBefore.clear();
  }

  @Override
  public boolean workAhead() {
    precomputations.step();
    return precomputations.hasWork();
  }
}
