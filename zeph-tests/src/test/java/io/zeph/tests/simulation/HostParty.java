package io.zeph.tests.simulation;

import io.zeph.controller.PolicyText;
import io.zeph.controller.StreamInfo;
import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.Registry;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A host of controllers on a real ledger. */
final class HostParty extends LedgerParty<ControllerRuntime> {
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
  ControllerRuntime open(long now) {
    return ControllerRuntime.open(
        storage.database, storage.settings(scheduler), storage.journal, dice, now);
  }

  @Override
  boolean crashesBeforeSend() {
    return scheduler.strikes(Fault.CONTROLLER_CRASHED_BEFORE_SEND, 0.05, this);
  }

  @Override
  boolean crashesAfterBatch() {
    return scheduler.strikes(Fault.CONTROLLER_CRASHED, 0.03, this);
  }

  @Override
  boolean actsFor(Oracle.Source stream) {
    return stream.owner().host() == number;
  }

  /** A ledger without streams has none to suspend. */
  @Override
  boolean reportsLoss() {
    return super.reportsLoss() || (host.size().streams() == 0 && !storage.isWhole());
  }

  @Override
  void checkCaughtUp() {
    Oracle oracle = stage.oracle();
    for (Oracle.Source stream : oracle.streamsAt(number)) {
      Optional<StreamInfo> held = find(stream);
      Invariant.RESTORE_KEEPS_CONSENT.require(
          oracle.enrolled().contains(stream)
              ? held.isPresent()
                  && (oracle.isMisplaced(stream)
                      || held.get()
                          .metadata()
                          .containsValue(oracle.regionAt(stream, Long.MAX_VALUE)))
                  && policyOf(stream).equals(textOf(stream).yaml())
                  && (oracle.isExcused(stream) || isUpToDate(stream, held.get()))
              : held.isEmpty() || !oracle.wasErased(stream),
          () -> "%s has caught up, and holds %s as %s".formatted(this, stream.name(), held));
    }
  }

  @Override
  void trySuspension() {
    apply(Registry::announceAll);
  }

  /** The owners say again what they want, as far as the ledger still knows their streams. */
  @Override
  void reconcile() {
    Oracle oracle = stage.oracle();
    for (Oracle.Source stream : oracle.streamsAt(number)) {
      Optional<StreamInfo> held = find(stream);
      if (held.isEmpty()) {
        oracle.forget(stream);
      } else if (oracle.wasErased(stream)) {
        host.apply(readClock(), registry -> registry.erase(stream.owner().name()));
      } else {
        oracle.consent(stream, new Oracle.Consent(clock(), oracle.ruleOf(stream), true));
        PolicyText policy = textOf(stream).withBackfill();
        host.apply(readClock(), registry -> registry.setPolicy(stream.name(), policy));
        oracle.mayHaveLostMoves(stream);
        if (!isUpToDate(stream, held.get())
            || latestClock() > scheduler.now() + Rule.AT_LEAST_3.window) {
          oracle.excuse(stream);
        }
      }
    }
  }

  /**
   * Returns once the journal has the change and its messages are sent, as an owner's call does. The
   * name must be new in this run.
   */
  <T> T changeWithFixedDraws(String name, Function<Registry, T> change) {
    T result = dice.repeating(name, () -> host.change(readClock(), change));
    deliverOutbox();
    return result;
  }

  void apply(Consumer<Registry> change) {
    host.apply(readClock(), change);
    deliverOutbox();
  }

  private boolean isUpToDate(Oracle.Source stream, StreamInfo held) {
    return held.devices().size() == stage.oracle().devicesOf(stream);
  }

  private Optional<StreamInfo> find(Oracle.Source stream) {
    return host.inspect(readClock(), reports -> reports.stream(stream.name()));
  }

  private String policyOf(Oracle.Source stream) {
    return host.inspect(readClock(), reports -> reports.policy(stream.name())).yaml();
  }

  private PolicyText textOf(Oracle.Source stream) {
    return stage.oracle().ruleOf(stream).text(false, stage, stream.owner());
  }
}
