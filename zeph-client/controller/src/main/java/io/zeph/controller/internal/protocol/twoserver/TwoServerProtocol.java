package io.zeph.controller.internal.protocol.twoserver;

import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.protocol.CommitteePlan;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.TokenIssuer;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Refusal;
import java.util.Objects;

/**
 * A controller under two-server. Devices report by themselves and a light server opens the totals,
 * so it issues no tokens. All its work is in {@link DeviceRegistrar}.
 */
public final class TwoServerProtocol implements TokenIssuer {
  private TwoServerProtocol() {}

  public static ControllerProtocol create(PartyContext context, OwnerStore owners) {
    // No honest service sends such a plan to a controller. It is held so that requests are refused.
    PlanDelivery.OwnEntries plans =
        (id, plan) ->
            new CommitteePlan(
                context,
                owners,
                id,
                plan,
                Objects.requireNonNullElse(
                    CommitteePlan.faultOf(context, plan), Refusal.INVALID_PLAN));
    return new ControllerProtocol(
        new DeviceRegistrar(context, owners), plans, new TwoServerProtocol());
  }

  @Override
  public void onAccepted(Claim claim) {
    throw new IllegalStateException("a request of a two-server plan was accepted");
  }
}
