package io.zeph.tests.simulation;

import io.zeph.controller.internal.trustee.TrusteeRuntime;
import java.util.function.Consumer;

/** A trustee on a real ledger. */
final class TrusteeParty extends LedgerParty<TrusteeRuntime> {
  TrusteeParty(Stage stage, int number, Consumer<byte[]> audit) {
    super(
        "trustee " + number,
        stage,
        stage.cast().trustees.get(number).site(),
        stage.network().trusteeInbox(number),
        audit);
  }

  @Override
  TrusteeRuntime open(long now) {
    return TrusteeRuntime.open(
        storage.database, storage.settings(scheduler), storage.journal, dice, now);
  }

  @Override
  boolean actsFor(Oracle.Source stream) {
    return true;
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
