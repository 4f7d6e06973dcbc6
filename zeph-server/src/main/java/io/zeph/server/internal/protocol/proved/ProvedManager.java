package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.shared.internal.plan.ProtocolSetup;

/** Its plans name the keys that their proofs are verified with. */
public final class ProvedManager implements ManagerProtocol {
  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return new ProtocolSetup.Proved(
        draft.group().roster().stream()
            .flatMap(member -> member.contribution().keyId().stream())
            .findFirst()
            .orElse(Bytes.EMPTY));
  }
}
