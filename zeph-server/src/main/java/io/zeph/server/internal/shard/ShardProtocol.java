package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import java.util.BitSet;
import java.util.Optional;

/**
 * Decides which streams count in a plan's windows, and adds those up, in the way of one protocol.
 */
interface ShardProtocol {
  /** Looks at whatever is stored of a stream's window. */
  void sweep(LivePlan plan, OpenWindow open, PlanMember seat, StatusUpdate findings);

  /** Whether some stream has sent what it should, and is not decided yet. */
  boolean hasBacklog(OpenWindow open);

  /** Decides such streams, until the findings' work reaches an allowance. */
  void workOff(LivePlan plan, OpenWindow open, int allowance, StatusUpdate findings);

  /** Forgets a window, and returns the shard's part of a set's total if it has any. */
  Optional<ToCoordinator> drain(LivePlan plan, OpenWindow open, int shard, BitSet set);
}
