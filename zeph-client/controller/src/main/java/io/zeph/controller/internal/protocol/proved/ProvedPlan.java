package io.zeph.controller.internal.protocol.proved;

import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import java.util.List;
import java.util.Optional;

/** The plan of a proved function, whose roster is one stream. */
final class ProvedPlan extends HeldPlan {
  ProvedPlan(PartyContext context, OwnerStore owners, Bytes id, Plan plan) {
    super(context, owners, id, plan, PlanFaults.of(context, plan));
  }

  @Override
  protected int countedOwners() {
    return 1;
  }

  @Override
  protected boolean isListedForItsOwner(LocalMember member) {
    return member.seat().owner().equals(member.owner().name())
        && member.seat().ownerId().equals(member.owner().id());
  }

  @Override
  protected boolean ownerHasOtherStreams(LocalMember member) {
    return false;
  }

  @Override
  public Optional<List<String>> trusteeNames() {
    return Optional.empty();
  }

  @Override
  protected boolean trusteesAreCertified() {
    return true;
  }

  /** Outputs go out as they are, so a plan must not promise to seal them. */
  @Override
  protected boolean describes(OutputMap map) {
    return plan().recipient() == null;
  }

  @Override
  public Refusal refusalOfUnknownMember() {
    return Refusal.UNKNOWN_STREAM;
  }
}
