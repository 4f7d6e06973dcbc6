package io.zeph.tests.world;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.runtime.PartySettings;

/** A host of controllers. */
public final class ControllerNode extends PartyNode<ControllerRuntime> {
  ControllerNode(World world, Database database, PartySettings settings) {
    super(
        world,
        database,
        world.topics().requests(),
        () ->
            ControllerRuntime.open(
                database, settings, world.journal(), world.random(), world.now()));
  }
}
