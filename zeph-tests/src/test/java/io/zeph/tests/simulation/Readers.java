package io.zeph.tests.simulation;

import io.zeph.controller.GrantRequest;
import io.zeph.controller.Retention;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.reader.Grant;
import io.zeph.reader.HistoryReader;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Owners share, stop, end, roll up and delete their history, and their grantees read it. */
final class Readers {
  private static final long COARSE = Cast.SKIP_TICKS * Cast.TICK;

  private final Stage stage;
  private final Scheduler scheduler;
  private final Dice dice;
  private final List<HostParty> hosts;
  private final HistoryAudit audit;
  private final List<HistoryAudit.Share> shares = new ArrayList<>();
  private boolean reading;

  Readers(Stage stage, List<HostParty> hosts) {
    this.stage = stage;
    this.hosts = hosts;
    scheduler = stage.scheduler();
    dice = scheduler.dice;
    audit = new HistoryAudit(stage);
    if (!scheduler.withReaders) {
      return;
    }
    for (PrivateKeys reader : stage.cast().readers) {
      scheduler.at(Scheduler.START + dice.below(70_000), () -> grant(reader));
      scheduler.at(Scheduler.START + dice.between(50_000, 100_000), this::readOne);
    }
    onShare(Fault.GRANT_STOPPED, this::stop);
    onShare(Fault.GRANT_ENDED, this::end);
    onShare(Fault.HISTORY_DELETED, this::delete);
    onShare(Fault.HISTORY_ROLLED_UP, this::rollUp);
    onShare(Fault.HISTORY_AGED, this::setRetention);
  }

  /** Once all orders have arrived. */
  void readAll() {
    shares.forEach(share -> read(share, true));
  }

  private void grant(PrivateKeys reader) {
    List<Oracle.Source> streams = stage.oracle().enrolled().stream().filter(this::isHeard).toList();
    if (streams.isEmpty()) {
      return;
    }
    Oracle.Source stream = dice.pick(streams);
    long resolution = dice.chance(0.6) ? Cast.TICK : COARSE;
    long from = Scheduler.START + dice.below(resolution == COARSE ? 1 : 4) * resolution;
    long until = from + resolution * (1 + dice.below(resolution == COARSE ? 3 : 15));
    GrantRequest request =
        GrantRequest.of(
                stream.owner().name(),
                "view" + shares.size(),
                ReaderText.formatKey(reader.publicKeys()),
                List.of(stream.name()),
                dice.pick(List.of(List.of("slot"), List.of("level"), List.of("slot", "level"))),
                Instant.ofEpochMilli(from))
            .withUntil(Instant.ofEpochMilli(until))
            .withResolution(Duration.ofMillis(resolution));
    if (order(stream, registry -> registry.grants().grant(request, true))) {
      scheduler.note(
          "%s grants %d to %d by %d",
          stream.name(), from - Scheduler.START, until - Scheduler.START, resolution);
      shares.add(new HistoryAudit.Share(stream, reader, request));
    }
  }

  private void onShare(Fault fault, Predicate<HistoryAudit.Share> action) {
    scheduler.sometimes(
        fault,
        2,
        () -> {
          HistoryAudit.Share share = shares.isEmpty() ? null : dice.pick(shares);
          if (share != null && action.test(share)) {
            if (fault.name().startsWith("HISTORY")) {
              stage
                  .mishaps()
                  .add(
                      "deleted history",
                      share.stream()::equals,
                      fault == Fault.HISTORY_AGED ? Party.NEVER : scheduler.now() + COARSE);
            }
            scheduler.hit(fault, share.stream().name());
          }
        });
  }

  private boolean stop(HistoryAudit.Share share) {
    GrantRequest request = share.request();
    if (!order(
        share.stream(), registry -> registry.grants().stop(request.owner(), request.view()))) {
      return false;
    }
    audit.onStop(share, hostOf(share.stream()).latestClock());
    return true;
  }

  private boolean end(HistoryAudit.Share share) {
    GrantRequest request = share.request();
    if (!order(
        share.stream(), registry -> registry.grants().end(request.owner(), request.view()))) {
      return false;
    }
    audit.onEnd(share, hostOf(share.stream()).latestClock());
    return true;
  }

  private boolean delete(HistoryAudit.Share share) {
    long until = scheduler.now() - scheduler.now() % Cast.TICK - dice.below(3) * Cast.TICK;
    Window range = new Window(until - (1 + dice.below(2)) * Cast.TICK, until);
    Oracle.Source stream = share.stream();
    if (!order(
        stream,
        registry ->
            registry
                .retention()
                .delete(
                    stream.name(),
                    Instant.ofEpochMilli(range.start()),
                    Instant.ofEpochMilli(until)))) {
      return false;
    }
    audit.onDelete(stream, range);
    return true;
  }

  private boolean rollUp(HistoryAudit.Share share) {
    Instant from = Instant.ofEpochMilli(Scheduler.START);
    Duration length = Duration.ofMillis(COARSE);
    return order(
        share.stream(),
        registry ->
            registry.retention().rollUp(share.stream().name(), from, from.plus(length), length));
  }

  private boolean setRetention(HistoryAudit.Share share) {
    Duration age = Duration.ofMillis(COARSE);
    Retention rule = new Retention(age, age, age.plusSeconds(20));
    audit.onRetention(share.stream());
    return order(
        share.stream(), registry -> registry.retention().setRule(share.stream().name(), rule));
  }

  /** Returns false if the controller is down, or says no, as to a time ahead of its clock. */
  private boolean order(Oracle.Source stream, Consumer<Registry> order) {
    if (!hostOf(stream).isReachable()) {
      return false;
    }
    try {
      hostOf(stream).apply(order);

      return true;
    } catch (InvalidInputException e) {
      scheduler.note("%s is refused: %s", stream.name(), e.getMessage());
      return false;
    }
  }

  private void readOne() {
    if (!shares.isEmpty() && !reading) {
      read(dice.pick(shares), false);
    }
  }

  private void read(HistoryAudit.Share share, boolean settled) {
    reading = true;
    ReaderLink link = new ReaderLink(stage, share.reader());
    try (HistoryReader reader = link.open(share.request().owner())) {
      for (Grant grant : reader.grants()) {
        audit.checkGrant(share, grant, hostOf(share.stream()).latestClock(), settled);
        if (grant.until().isAfter(grant.from())) {
          reader
              .open(grant.stream())
              .totals(grant.attributes(), grant.from(), grant.until(), grant.resolution())
              .toList()
              .forEach(totals -> audit.checkTotals(share, totals, link.wasLiedTo(), settled));
        }
      }
    } catch (ZephException e) {
      Invariant.HISTORY_EQUALS_ORACLE.require(!settled, () -> "a reader fails: " + e.getMessage());
      scheduler.note("the reader of %s gives up: %s", share.stream().name(), e.getMessage());
    } finally {
      reading = false;
    }
  }

  /** The outbox sends a stream's annotation before its orders, which the network here may not. */
  private boolean isHeard(Oracle.Source stream) {
    int partition = stage.cast().service.partitions().ofStream(stream.name());
    return stage.network().logs.partition(stage.cast().topics.records(), partition).stream()
        .anyMatch(
            message ->
                message.key().equals(stream.name())
                    && SignedAnnotation.FORMAT.matches(message.value()));
  }

  private HostParty hostOf(Oracle.Source stream) {
    return hosts.get(stream.owner().host());
  }
}
