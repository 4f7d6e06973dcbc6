package io.zeph.tests.world;

import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.runtime.PartySettings;

/** A trustee. */
public final class TrusteeNode extends PartyNode<TrusteeRuntime> {
  TrusteeNode(World world, Database database, PartySettings settings) {
    super(
        world,
        database,
        world.topics().trustees(),
        () ->
            TrusteeRuntime.open(database, settings, world.journal(), world.random(), world.now()));
  }
}
