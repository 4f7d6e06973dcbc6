package io.zeph.server.internal.protocol.pairwise;

import io.zeph.server.internal.manager.ManagerContext;
import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.shared.internal.plan.ProtocolSetup;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Gives each controller the whole roster, since it agrees on a mask with the other members. */
public final class PairwiseManager implements ManagerProtocol {
  private final ServerOutbox outbox;

  public PairwiseManager(ManagerContext context) {
    this.outbox = context.outbox();
  }

  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return ProtocolSetup.PAIRWISE;
  }

  @Override
  public Consumer<byte[]> rosterReaders(List<PlanMember> members) {
    Set<Integer> partitions = outbox.requestPartitionsOf(members);
    return message -> partitions.forEach(partition -> outbox.toController(partition, message));
  }
}
