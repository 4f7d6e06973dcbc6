package io.zeph.server.internal.manager;

import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.schema.Protocol;

/** How the policy manager sets up one protocol's plans, and what else that protocol needs of it. */
public interface ManagerProtocol {
  interface Factory {
    ManagerProtocol create(Protocol protocol, ManagerContext context);
  }

  ProtocolSetup setup(PlanDraft draft);

  /** Whether a group's roster keeps its seats, and changes by difference. */
  default boolean keepsSeats() {
    return true;
  }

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
