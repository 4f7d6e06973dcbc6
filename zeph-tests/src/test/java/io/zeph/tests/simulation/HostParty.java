package io.zeph.tests.simulation;

import io.zeph.controller.internal.Host;
import io.zeph.controller.internal.Outgoing;
import io.zeph.controller.internal.ledger.Database;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.ledger.Outbox;
import io.zeph.controller.internal.owner.Registry;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** A host of controllers on a real ledger. A step is one batch, driven as its Kafka shell does. */
final class HostParty extends Party {
  private static final long POLL_MILLIS = 5000;

  private final Stage stage;
  private final int number;
  private final Database database;
  private final List<byte[]> inbox;
  private final TokenAudit audit;
  private Ledger reader;
  private Host host;
  private int position;
  private long polledAt;
  private long latestClock;

  HostParty(Stage stage, int number, TokenAudit audit) {
    super("host " + number, stage.scheduler());
    this.stage = stage;
    this.number = number;
    this.audit = audit;
    Cast.Site site = stage.cast().sites.get(number);
    database = site.database();
    inbox = stage.network().inbox(number);
    reader = site.start().writeTo(database, false);
    start();
  }

  boolean isUp() {
    return host != null;
  }

  @Override
  long dueAt() {
    return !isUp() || position < inbox.size()
        ? 0
        : polledAt + POLL_MILLIS + clock() - scheduler.now();
  }

  @Override
  void step() {
    if (!isUp()) {
      start();
    }
    polledAt = scheduler.now();
    int end = Math.min(inbox.size(), position + 1 + dice.below(8));
    List<Outgoing> replies = host.process(inbox.subList(position, end), readClock());
    // The audit sees a token when it is committed, whether or not it ever leaves.
    replies.forEach(reply -> audit.onReply(reply.value().toArray()));
    if (!replies.isEmpty() && scheduler.strikes(Fault.CONTROLLER_CRASHED_BEFORE_SEND, 0.05, this)) {
      replies.subList(0, dice.below(replies.size())).forEach(stage.network()::fromController);
      crash();
      return;
    }
    replies.forEach(stage.network()::fromController);
    deliverOutbox();
    if (dice.below(2) == 0) {
      host.workAhead();
    }
    if (end > position) {
      host.advance(Map.of(0, (long) end));
      position = end;
      if (scheduler.strikes(Fault.CONTROLLER_CRASHED, 0.03, this)) {
        crash();
      }
    }
  }

  <T> T change(Function<Registry, T> change) {
    T result = host.change(readClock(), change);
    deliverOutbox();
    return result;
  }

  void apply(Consumer<Registry> change) {
    host.apply(readClock(), change);
  }

  /** Takes a backup, and returns what restores it. */
  Runnable backUp() {
    scheduler.note("%s is backed up", this);
    LedgerImage image = LedgerImage.of(reader);
    Runnable resetPolicies = stage.oracle().rememberPolicies(number);
    return () -> {
      scheduler.hit(Fault.CONTROLLER_RESTORED, this);
      stop();
      reader = image.writeTo(database, true);
      resetPolicies.run();
      // The restore rule rests on the clock: it must not be behind a time that it has shown.
      setClockError(Math.max(clock(), latestClock) - scheduler.now());
      if (clock() > scheduler.now() + Rule.AT_LEAST_3.window) {
        stage.oracle().enrolled().stream()
            .filter(stream -> stream.owner().host() == number)
            .forEach(stage.oracle()::excuse);
      }
      start();
    };
  }

  void stop() {
    if (isUp()) {
      host.close();
      host = null;
    }
  }

  private void crash() {
    stop();
    pause();
  }

  private void start() {
    scheduler.note("%s starts", this);
    host = Host.open(database, stage.cast().settings, dice, readClock());
    position = host.positions().getOrDefault(0, 0L).intValue();
  }

  private long readClock() {
    latestClock = Math.max(latestClock, clock());
    return clock();
  }

  private void deliverOutbox() {
    List<Outbox.Entry> entries = host.outbox();
    entries.forEach(entry -> stage.network().fromController(entry.message()));
    if (!entries.isEmpty()) {
      host.delivered(entries.get(entries.size() - 1).id());
    }
  }
}
