package io.zeph.controller.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.shared.internal.plan.Plan;

/** How much of a plan the controllers get under a protocol, and what they make of it. */
public sealed interface PlanDelivery {
  /** They get the whole roster, and check it against the plan's Merkle root. */
  non-sealed interface WholeRoster extends PlanDelivery {
    HeldPlan hold(Bytes id, Plan plan, PlanRoster roster);
  }

  /** Each gets only its own entries. Third parties check the roster. */
  non-sealed interface OwnEntries extends PlanDelivery {
    HeldPlan hold(Bytes id, Plan plan);
  }
}
