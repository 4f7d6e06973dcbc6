package io.zeph.tests.simulation;

import io.zeph.controller.internal.Host;
import io.zeph.controller.internal.ledger.Database;
import io.zeph.controller.internal.owner.Registry;
import java.util.function.Consumer;
import java.util.function.Function;

/** A host of controllers on a real ledger. */
final class HostParty extends StationParty<Host> {
  private final int number;

  HostParty(Stage stage, int number, TokenAudit audit) {
    super(
        "host " + number,
        stage,
        stage.cast().sites.get(number),
        stage.network().inbox(number),
        audit::onReply);
    this.number = number;
  }

  @Override
  Host open(Database database, long now) {
    return Host.open(database, stage.cast().settings, dice, now);
  }

  @Override
  boolean crashesBeforeSend() {
    return scheduler.strikes(Fault.CONTROLLER_CRASHED_BEFORE_SEND, 0.05, this);
  }

  @Override
  boolean crashesAfterBatch() {
    return scheduler.strikes(Fault.CONTROLLER_CRASHED, 0.03, this);
  }

  /** Takes a backup, and returns what restores it. */
  Runnable backUp() {
    Runnable resetPolicies = stage.oracle().rememberPolicies(number);
    return backUp(
        Fault.CONTROLLER_RESTORED,
        () -> {
          resetPolicies.run();
          if (clock() > scheduler.now() + Rule.AT_LEAST_3.window) {
            stage.oracle().enrolled().stream()
                .filter(stream -> stream.owner().host() == number)
                .forEach(stage.oracle()::excuse);
          }
        });
  }

  <T> T change(Function<Registry, T> change) {
    T result = host.change(readClock(), change);
    deliverOutbox();
    return result;
  }

  void apply(Consumer<Registry> change) {
    host.apply(readClock(), change);
  }
}
