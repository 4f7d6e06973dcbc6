package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.schema.Protocol;
import org.jspecify.annotations.Nullable;

/** What one protocol does in a coordinator, for all of its plans. */
public interface CoordinatorProtocol {
  interface Factory {
    CoordinatorProtocol create(Protocol protocol, CoordinatorContext context);
  }

  /** Adds handlers for the replies that only this protocol has. They must verify the sender. */
  void subscribe(Dispatcher replies, OpenRounds rounds);

  /** Takes a message from a shard that the coordinator itself has no use for. */
  default void onInternal(ToCoordinator message, long now) {}

  /** Does the protocol's own work that is due, in a bounded step. */
  default void tick(long now) {}

  default long dueAt() {
    return Machine.NEVER;
  }

  /** Whether controllers are asked about each window. If not, a READY is malformed. */
  boolean asksControllers();

  /** Whether controllers spend before a set is fixed, which ties the window to its plan. */
  default boolean spendsBeforeFixing() {
    return false;
  }

  /** The protocol's part in a window that is being opened or restored. It must send nothing. */
  RoundProtocol partIn(Round round);

  /** Tells the parties of a new plan, which has members. They had its parent, if there is one. */
  void publish(LivePlan plan, @Nullable LivePlan parent);

  /** Sends a plan again to the controllers of one partition of the requests topic. */
  void resendPlan(LivePlan plan, int requestPartition);

  /** Tells the parties that a plan has no window left, and forgets what was kept for it. */
  void retire(LivePlan plan, Broadcast.Retire notice);
}
