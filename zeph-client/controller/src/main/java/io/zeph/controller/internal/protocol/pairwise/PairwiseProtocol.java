package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.TokenIssuer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import java.util.Collection;

/**
 * A controller under pairwise masks. It answers a request with READY, and makes its token once the
 * service has fixed the window's member set.
 */
public final class PairwiseProtocol implements TokenIssuer {
  private final TokenContext tokens;
  private final Precomputations precomputations;

  private PairwiseProtocol(TokenContext tokens) {
    this.tokens = tokens;
    this.precomputations = new Precomputations(tokens.party().random());
  }

  public static ControllerProtocol create(TokenContext tokens) {
    PlanDelivery.WholeRoster plans =
        (id, plan, roster) -> new PairwisePlan(tokens.party(), id, plan, roster);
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
  }

  @Override
  public boolean workAhead() {
    precomputations.step();
    return precomputations.hasWork();
  }
}
