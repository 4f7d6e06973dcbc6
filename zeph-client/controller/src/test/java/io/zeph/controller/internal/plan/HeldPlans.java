package io.zeph.controller.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds a plan without a host. */
public final class HeldPlans {
  private HeldPlans() {}

  public static HeldPlan of(Plan plan, List<RosterEntry> entries, PartyContext context) {
    Map<Bytes, Identity> parsed = new HashMap<>();
    List<Identity> claims =
        entries.stream()
            .map(each -> parsed.computeIfAbsent(each.certificate(), Trust::parseUnverified))
            .toList();
    return new HeldPlan(plan.id(), plan, new PlanRoster(entries, claims), context);
  }
}
