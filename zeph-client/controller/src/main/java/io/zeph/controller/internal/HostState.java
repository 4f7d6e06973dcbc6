package io.zeph.controller.internal;

import io.zeph.controller.internal.journal.Start;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.owner.Owners;
import io.zeph.controller.internal.owner.Registry;
import io.zeph.controller.internal.owner.Rejections;
import io.zeph.controller.internal.owner.Resender;
import io.zeph.controller.internal.owner.Retractions;
import io.zeph.controller.internal.owner.SchemaBook;
import io.zeph.controller.internal.owner.Suspensions;
import io.zeph.controller.internal.plan.Admission;
import io.zeph.controller.internal.plan.PlanBook;
import io.zeph.controller.internal.round.Rounds;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.revocation.Notice;
import java.util.List;
import java.util.Optional;

/** All that a host holds in memory. It can always be read again from the ledger. */
record HostState(
    Context context,
    RevocationBook revocations,
    Owners owners,
    PlanBook plans,
    Rounds rounds,
    Registry registry,
    Reports reports,
    Resender resender)
    implements Station.State {

  private static final String SERVICE = "service";

  static HostState load(Context context, Start how) {
    Ledger ledger = context.ledger();
    context.revocationBook().load();

    String loss = how.loss();
    if (loss != null) {
      Suspensions.suspendAll(context, loss);
    }
    SchemaBook schemas = new SchemaBook(ledger);
    Owners owners = new Owners(context, how.restored());
    PlanBook plans = new PlanBook(context, owners);
    Admission admission = new Admission(context, schemas);
    Rounds rounds = new Rounds(context, owners, plans, admission);
    Registry registry = new Registry(context, schemas, owners, rounds::recheck, rounds::withdraw);
    if (loss != null) {
      // The outbox has been emptied, and may have held a deletion.
      new Retractions(context).resend();
      registry.grants().afterRestore();
    }
    String service = context.service().keys().id().hex();
    if (!ledger.setting(SERVICE).equals(Optional.of(service))) {
      // A service with another key cannot open the ingest keys.
      ledger.putSetting(SERVICE, service);
      registry.announceAll();
    }
    registry.renewConsents();
    return new HostState(
        context,
        context.revocationBook(),
        owners,
        plans,
        rounds,
        registry,
        new Reports(context, schemas, owners, plans, admission),
        new Resender(context, registry));
  }

  @Override
  public void receive(byte[] message) {
    if (Resend.FORMAT.matches(message)) {
      resender.receive(message);
    } else if (RejectionNotice.FORMAT.matches(message)) {
      Rejections.receive(context, owners, message);
    } else if (!Notice.FORMAT.matches(message)) {
      rounds.receive(message);
    } else if (revocations.receive(message)) {
      rounds.recheckAll();
    }
  }

  @Override
  public List<Outgoing> finishBatch() {
    return rounds.finishBatch();
  }

  @Override
  public void cleanUp() {
    revocations.offerDue();
    rounds.cleanUp();
    resender.resendIfDue();
    registry.grants().releaseDue();
    registry.renewConsents();
  }

  @Override
  public void recheckAll() {
    revocations.save();
    rounds.recheckAll();
  }

  @Override
  public Optional<Station.Suspension> suspension() {
    return owners.suspensions().describe();
  }

  @Override
  public void confirmAll() {
    registry.confirmAll();
  }

  @Override
  public Secret seedOf(String keyId) {
    return owners.seedOf(keyId);
  }

  @Override
  public void close() {
    plans.close();
  }

  @Override
  public Station.Size size() {
    return new Station.Size(
        owners.all().size(), owners.streamCount(), plans.all().size(), rounds.openWindows());
  }
}
