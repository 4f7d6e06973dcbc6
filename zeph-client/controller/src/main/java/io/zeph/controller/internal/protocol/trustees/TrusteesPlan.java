package io.zeph.controller.internal.protocol.trustees;

import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.protocol.CommitteePlan;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A plan with trustees, and the keys that each of the host's parties shares with them. */
final class TrusteesPlan extends CommitteePlan {
  private final Map<Participant, List<TrusteeKey>> keys = new HashMap<>();

  TrusteesPlan(PartyContext context, OwnerStore owners, Bytes id, Plan plan) {
    super(context, owners, id, plan, faultOf(context, plan));
  }

  /** One for each trustee, or a {@link WeakKeyException}. */
  List<TrusteeKey> keysOf(Participant participant) {
    return keys.computeIfAbsent(
        participant,
        unused ->
            trustees().stream()
                .map(each -> participant.party().trusteeKey(each.keys(), id()))
                .toList());
  }

  @Override
  protected void release(Participant participant) {
    keys.remove(participant);
  }
}
