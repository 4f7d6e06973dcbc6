package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.manager.ManagerContext;
import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.shared.internal.plan.ProtocolSetup;
import java.util.List;
import java.util.function.Consumer;

/** Gives the trustees the roster, and each controller only its own places on it. */
public final class TrusteesManager implements ManagerProtocol {
  private final ManagerContext context;

  public TrusteesManager(ManagerContext context) {
    this.context = context;
  }

  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return new ProtocolSetup.Trustees(draft.committee());
  }

  @Override
  public Consumer<byte[]> rosterReaders(List<PlanMember> members) {
    return context.outbox()::toTrustees;
  }

  @Override
  public void afterRoster(Bytes encodedPlan, List<PlanMember> members) {
    Assignments.send(context.service(), context.outbox(), encodedPlan, members);
  }
}
