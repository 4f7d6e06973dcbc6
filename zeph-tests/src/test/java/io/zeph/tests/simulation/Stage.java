package io.zeph.tests.simulation;

import io.zeph.crypto.internal.identity.PublicKeys;

/** What the parties of one run share. */
record Stage(
    Cast cast,
    Scheduler scheduler,
    Oracle oracle,
    Wire wire,
    Network network,
    Arrivals arrivals,
    Mishaps mishaps) {
  /** Whom the owners name in this run, or null. */
  PublicKeys recipient() {
    return scheduler.withRecipient ? cast.recipient.publicKeys() : null;
  }
}
