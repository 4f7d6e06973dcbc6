package io.zeph.server.internal.protocol.trustees;

import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.shared.internal.plan.ProtocolSetup;

/** Names the trustees in each plan. */
public final class TrusteesManager implements ManagerProtocol {
  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return new ProtocolSetup.Trustees(draft.committee());
  }
}
