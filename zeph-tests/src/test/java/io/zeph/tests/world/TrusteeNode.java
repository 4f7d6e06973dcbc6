package io.zeph.tests.world;

import io.zeph.controller.internal.HostSettings;
import io.zeph.controller.internal.TrusteeHost;
import io.zeph.controller.internal.ledger.Database;

/** A trustee. */
public final class TrusteeNode extends StationNode<TrusteeHost> {
  TrusteeNode(World world, Database database, HostSettings settings) {
    super(
        world,
        database,
        world.topics().trustees(),
        () -> TrusteeHost.open(database, settings, world.journal(), world.random(), world.now()));
  }
}
