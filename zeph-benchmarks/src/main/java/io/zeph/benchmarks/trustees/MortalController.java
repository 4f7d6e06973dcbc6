package io.zeph.benchmarks.trustees;

import io.zeph.controller.Enrolment;
import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.RequestBatch;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One owner's controller on a ledger of its own, which can be killed at any step of a window. */
final class MortalController implements AutoCloseable {
  enum Death {
    BEFORE_THE_REQUEST,
    BETWEEN_COMMIT_AND_SEND,
    AFTER_THE_SEND
  }

  private final Database ledger = LedgerFiles.inMemory();
  private final PartySettings settings;
  private final Consumer<OutgoingRecord> broker;
  private final LongSupplier clock;
  private final List<byte[]> inbox = new ArrayList<>();
  private @Nullable ControllerRuntime host;
  private @Nullable Death death;
  private int position;

  MortalController(PartySettings settings, Consumer<OutgoingRecord> broker, LongSupplier clock) {
    this.settings = settings;
    this.broker = broker;
    this.clock = clock;
  }

  /** Returns the device's credentials. */
  Credentials enrol(Issuer issuer, Enrolment enrolment) {
    ControllerRuntime running = start();
    Credentials credentials =
        running.change(
            clock.getAsLong(),
            registry -> {
              registry.registerSchema("schema", Homes.SCHEMA.yaml());
              String owner = enrolment.owner();
              String request =
                  Objects.requireNonNull(registry.createOwners(List.of(owner)).get(owner));
              Instant expiry = Instant.now().plus(Duration.ofDays(1));
              registry.installCertificates(
                  Map.of(owner, issuer.issue(request, Role.OWNER, Instant.EPOCH, expiry)));
              return registry.enrol(List.of(enrolment)).get(0);
            });
    running.outbox().forEach(entry -> broker.accept(entry.message()));
    running.delivered(running.newestInOutbox());
    return credentials;
  }

  Bytes id() {
    return Bytes.fromHex(
        start().inspect(clock.getAsLong(), reports -> reports.owners().get(0).controllerId()));
  }

  /** Starts it unless it runs, from where its ledger says. */
  ControllerRuntime start() {
    if (host == null) {
      host =
          ControllerRuntime.open(
              ledger, settings, new DiscardingJournal(), new SecureRandom(), clock.getAsLong());
      position = host.positions().getOrDefault(0, 0L).intValue();
    }
    return host;
  }

  /** It strikes at the next request. */
  void doom(Death moment) {
    death = moment;
  }

  void deliver(byte[] message) {
    inbox.add(message);
  }

  void step() {
    ControllerRuntime running = host;
    if (running == null || position == inbox.size()) {
      return;
    }
    List<byte[]> batch = inbox.subList(position, inbox.size());
    Death now = batch.stream().anyMatch(RequestBatch.FORMAT::matches) ? death : null;
    if (now != Death.BEFORE_THE_REQUEST) {
      List<OutgoingRecord> replies = running.process(batch, clock.getAsLong());
      if (now != Death.BETWEEN_COMMIT_AND_SEND) {
        replies.forEach(broker);
        position = inbox.size();
        running.advance(Map.of(0, (long) position));
      }
    }
    if (now != null) {
      death = null;
      kill();
    }
  }

  @Override
  public void close() {
    kill();
    ledger.close();
  }

  private void kill() {
    if (host != null) {
      host.close();
      host = null;
    }
  }
}
