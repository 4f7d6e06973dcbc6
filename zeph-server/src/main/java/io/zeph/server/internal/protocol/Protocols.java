package io.zeph.server.internal.protocol;

import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.manager.ManagerContext;
import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.planner.PlannerContext;
import io.zeph.server.internal.planner.PlannerProtocol;
import io.zeph.server.internal.protocol.pairwise.PairwiseCoordinator;
import io.zeph.server.internal.protocol.pairwise.PairwiseManager;
import io.zeph.server.internal.protocol.pairwise.PairwisePlanner;
import io.zeph.server.internal.protocol.proved.ProvedCoordinator;
import io.zeph.server.internal.protocol.proved.ProvedManager;
import io.zeph.server.internal.protocol.proved.ProvedPlanner;
import io.zeph.server.internal.protocol.proved.ProvedShard;
import io.zeph.server.internal.protocol.trustees.TrusteesCoordinator;
import io.zeph.server.internal.protocol.trustees.TrusteesManager;
import io.zeph.server.internal.protocol.trustees.TrusteesPlanner;
import io.zeph.server.internal.protocol.twoserver.TwoServerCoordinator;
import io.zeph.server.internal.protocol.twoserver.TwoServerManager;
import io.zeph.server.internal.protocol.twoserver.TwoServerPlanner;
import io.zeph.server.internal.protocol.twoserver.TwoServerShard;
import io.zeph.server.internal.shard.ShardContext;
import io.zeph.server.internal.shard.ShardProtocol;
import io.zeph.shared.internal.schema.Protocol;

/**
 * Chooses each role's strategy for a protocol. No switch here has a default, so a new protocol does
 * not compile until every role has one for it.
 */
public final class Protocols {
  private Protocols() {}

  public static CoordinatorProtocol forCoordinator(Protocol protocol, CoordinatorContext context) {
    return switch (protocol) {
      case PAIRWISE -> new PairwiseCoordinator(context);
      case TRUSTEES -> new TrusteesCoordinator(context);
      case TWO_SERVER -> new TwoServerCoordinator(context);
      case PROVED -> new ProvedCoordinator(context);
    };
  }

  public static ShardProtocol forShard(Protocol protocol, ShardContext context) {
    return switch (protocol) {
      case PAIRWISE, TRUSTEES -> context.chains();
      case TWO_SERVER -> new TwoServerShard(context);
      case PROVED -> new ProvedShard(context);
    };
  }

  public static PlannerProtocol forPlanner(Protocol protocol, PlannerContext context) {
    return switch (protocol) {
      case PAIRWISE -> new PairwisePlanner(context);
      case TRUSTEES -> new TrusteesPlanner(context);
      case TWO_SERVER -> new TwoServerPlanner(context);
      case PROVED -> new ProvedPlanner(context);
    };
  }

  public static ManagerProtocol forManager(Protocol protocol, ManagerContext context) {
    return switch (protocol) {
      case PAIRWISE -> new PairwiseManager();
      case TRUSTEES -> new TrusteesManager();
      case TWO_SERVER -> new TwoServerManager(context);
      case PROVED -> new ProvedManager();
    };
  }
}
