package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.schema.Protocol;
import java.util.BitSet;
import java.util.Optional;

/** How one protocol decides which streams count in a window, and adds those up. */
public interface ShardProtocol {
  interface Factory {
    ShardProtocol create(Protocol protocol, ShardContext context);
  }

  /** Adds handlers for the messages that only this protocol has. */
  default void subscribe(Dispatcher inputs) {}

  /** A stream on the roster of one of the protocol's plans has a new annotation. */
  default void onAnnotation(ShardWindows windows, Annotation annotation, long now) {}

  /** The issuer has revoked more certificates. */
  default void onRevocations(ShardWindows windows, long now) {}

  /** Looks at whatever is stored of a stream's window. */
  void sweep(LivePlan plan, OpenWindow open, PlanMember member, StatusUpdate update);

  /** Whether some stream has sent what it should, and is not decided yet. */
  default boolean hasBacklog(OpenWindow open) {
    return false;
  }

  /** Decides such streams, until the update's work reaches the budget. */
  default void workOff(
      LivePlan plan, OpenWindow open, int workBudget, StatusUpdate update, long now) {}

  /** Stores and sends what it has gathered in memory for a window. */
  default void flush(LivePlan plan, OpenWindow open, StatusUpdate update) {}

  /** The total of the streams that are complete in a window, if that is quick to tell. */
  default Optional<ToCoordinator.Subtotal> subtotal(OpenWindow open, int shard) {
    return Optional.empty();
  }

  /** Forgets a window, and returns the shard's part of a set's total if it has any. */
  Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set);
}
