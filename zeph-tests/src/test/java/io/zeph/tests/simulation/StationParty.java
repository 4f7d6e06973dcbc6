package io.zeph.tests.simulation;

import io.zeph.controller.internal.Outgoing;
import io.zeph.controller.internal.Station;
import io.zeph.controller.internal.ledger.Database;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.ledger.Outbox;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A host of controllers or a trustee. A step is one batch, driven as its Kafka shell does. */
abstract class StationParty<S extends Station<?>> extends Party {
  private static final long POLL_MILLIS = 5000;

  final Stage stage;
  S host;
  private final Database database;
  private final List<byte[]> inbox;
  private final Consumer<byte[]> audit;
  private Ledger reader;
  private int position;
  private long polledAt;
  private long latestClock;

  StationParty(
      String name, Stage stage, Cast.Site site, List<byte[]> inbox, Consumer<byte[]> audit) {
    super(name, stage.scheduler());
    this.stage = stage;
    this.inbox = inbox;
    this.audit = audit;
    database = site.database();
    reader = site.start().writeTo(database, false);
    start();
  }

  abstract S open(Database database, long now);

  abstract boolean crashesBeforeSend();

  abstract boolean crashesAfterBatch();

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
    replies.forEach(reply -> audit.accept(reply.value().toArray()));
    host.outbox().stream()
        .map(Outbox.Entry::message)
        .filter(message -> message.topic().equals(stage.cast().topics.replies()))
        .forEach(message -> audit.accept(message.value().toArray()));
    if (!replies.isEmpty() && crashesBeforeSend()) {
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
      if (crashesAfterBatch()) {
        crash();
      }
    }
  }

  /**
   * Takes a backup, and returns what restores it. {@code meanwhile} runs before it starts again.
   */
  final Runnable backUp(Fault fault, Runnable meanwhile) {
    scheduler.note("%s is backed up", this);
    LedgerImage image = LedgerImage.of(reader);
    return () -> {
      scheduler.hit(fault, this);
      stop();
      reader = image.writeTo(database, true);
      // The restore rule rests on the clock: it must not be behind a time that it has shown.
      setClockError(Math.max(clock(), latestClock) - scheduler.now());
      meanwhile.run();
      start();
      host.confirmAll(readClock());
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

  final void start() {
    scheduler.note("%s starts", this);
    host = open(database, readClock());
    position = host.positions().getOrDefault(0, 0L).intValue();
  }

  /** The latest time that it has ever acted on. */
  final long latestClock() {
    return latestClock;
  }

  final long readClock() {
    latestClock = Math.max(latestClock, clock());
    return clock();
  }

  final void deliverOutbox() {
    List<Outbox.Entry> entries = host.outbox();
    entries.forEach(entry -> stage.network().fromController(entry.message()));
    if (!entries.isEmpty()) {
      host.delivered(entries.get(entries.size() - 1).id());
    }
  }
}
