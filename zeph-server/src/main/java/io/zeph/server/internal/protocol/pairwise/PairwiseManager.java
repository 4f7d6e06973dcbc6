package io.zeph.server.internal.protocol.pairwise;

import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.shared.internal.plan.ProtocolSetup;

/** Its plans need nothing beyond their rosters. */
public final class PairwiseManager implements ManagerProtocol {
  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return ProtocolSetup.PAIRWISE;
  }
}
