package io.zeph.tests.simulation;

import io.zeph.controller.internal.TrusteeHost;
import io.zeph.controller.internal.ledger.Database;
import java.util.function.Consumer;

/** A trustee on a real ledger. */
final class TrusteeParty extends StationParty<TrusteeHost> {
  TrusteeParty(Stage stage, int number, Consumer<byte[]> audit) {
    super(
        "trustee " + number,
        stage,
        stage.cast().trustees.get(number).site(),
        stage.network().trusteeInbox(number),
        audit);
  }

  /** Takes a backup, and returns what restores it. */
  Runnable backUp() {
    return backUp(Fault.TRUSTEE_RESTORED, () -> {});
  }

  @Override
  TrusteeHost open(Database database, long now) {
    return TrusteeHost.open(database, stage.cast().settings, dice, now);
  }

  @Override
  boolean crashesBeforeSend() {
    return scheduler.strikes(Fault.TRUSTEE_CRASHED_BEFORE_SEND, 0.2, this);
  }

  @Override
  boolean crashesAfterBatch() {
    return scheduler.strikes(Fault.TRUSTEE_CRASHED, 0.15, this);
  }
}
