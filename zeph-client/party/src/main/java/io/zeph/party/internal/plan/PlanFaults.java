package io.zeph.party.internal.plan;

import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import org.jspecify.annotations.Nullable;

/** Finds why no part of a plan can be answered, whatever the policies say. */
public final class PlanFaults {
  private PlanFaults() {}

  /** Null if there is no such fault. */
  public static @Nullable Refusal of(PartyContext context, Plan plan) {
    if (!plan.service().equals(context.service().name())) {
      return Refusal.WRONG_SERVICE;
    }
    if (Condition.choosesExactTotalById(plan.disclosure(), plan.filter())) {
      return Refusal.CHOSEN_BY_ID;
    }
    boolean invalid =
        !plan.deployment().equals(context.settings().topics().deployment())
            || plan.floor() < 0
            || plan.colluders() < 0
            || Condition.isTooCostly(plan.filter())
            || (isOfOneStream(plan) && plan.rosterSize() != 1)
            || (plan.disclosure().scope() == Disclosure.Scope.EVENTS && plan.recipient() != null);
    return invalid ? Refusal.INVALID_PLAN : null;
  }

  /** The same for a plan with trustees or a light server, who serve only populations. */
  public static @Nullable Refusal of(PartyContext context, Plan plan, Committee committee) {
    Refusal fault = of(context, plan);
    return fault == null && (committee.repeatsKey() || isOfOneStream(plan))
        ? Refusal.INVALID_PLAN
        : fault;
  }

  private static boolean isOfOneStream(Plan plan) {
    return plan.disclosure().scope() != Disclosure.Scope.POPULATION;
  }
}
