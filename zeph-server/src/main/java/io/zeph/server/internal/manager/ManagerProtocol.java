package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.schema.Protocol;
import java.util.List;
import java.util.function.Consumer;

/**
 * How the policy manager publishes one protocol's plans, and what else that protocol needs of it.
 */
public interface ManagerProtocol {
  interface Factory {
    ManagerProtocol create(Protocol protocol, ManagerContext context);
  }

  ProtocolSetup setup(PlanDraft draft);

  /** Sends each message of a plan and its whole roster to the parties that may see them. */
  Consumer<byte[]> rosterReaders(List<PlanMember> members);

  /** Tells the parties that do not get the roster what they need of a plan. */
  default void afterRoster(Bytes encodedPlan, List<PlanMember> members) {}

  /** Takes a command that the manager itself has no use for. */
  default void onCommand(Command command) {}

  /** The catalog has a stream's new annotation. */
  default void onAnnotation(String stream, long now) {}

  /** The catalog has dropped an erased stream. */
  default void onErasure(String stream) {}

  default void tick(long now) {}

  default long dueAt() {
    return Machine.NEVER;
  }
}
