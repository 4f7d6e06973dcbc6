package io.zeph.tests.world;

import io.zeph.controller.internal.Host;
import io.zeph.controller.internal.HostSettings;
import io.zeph.controller.internal.ledger.Database;

/** A host of controllers. */
public final class ControllerNode extends StationNode<Host> {
  ControllerNode(World world, Database database, HostSettings settings) {
    super(
        world,
        database,
        world.topics().requests(),
        () -> Host.open(database, settings, world.journal(), world.random(), world.now()));
  }
}
