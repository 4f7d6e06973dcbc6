package io.zeph.controller.internal;

import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.Rejections;
import io.zeph.controller.internal.owner.Retractions;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.Suspensions;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.round.WindowDispatcher;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.RevocationExchange;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.revocation.Notice;
import java.util.List;
import java.util.Optional;

/** All that a host holds in memory. It can always be read again from the ledger. */
record ControllerState(
    PartyContext context,
    RevocationExchange revocations,
    OwnerStore owners,
    ControllerPlans plans,
    WindowDispatcher rounds,
    Registry registry,
    ControllerViews reports,
    Resender resender)
    implements PartyRuntime.State {

  private static final String SERVICE = "service";

  static ControllerState load(PartyContext context, Recovery how) {
    Ledger ledger = context.ledger();
    context.revocationExchange().load();

    String loss = how.loss();
    if (loss != null) {
      Suspensions.suspendAll(context, loss);
    }
    SchemaStore schemas = new SchemaStore(ledger);
    OwnerStore owners = new OwnerStore(context, how.restored());
    ControllerPlans plans = new ControllerPlans(context, owners);
    PolicyEnforcer admission = new PolicyEnforcer(context, schemas);
    WindowDispatcher rounds = new WindowDispatcher(context, owners, plans, admission);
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
    return new ControllerState(
        context,
        context.revocationExchange(),
        owners,
        plans,
        rounds,
        registry,
        new ControllerViews(context, schemas, owners, plans, admission),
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
  public List<OutgoingRecord> finishBatch() {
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
  public Optional<PartyRuntime.Suspension> suspension() {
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
  public PartyRuntime.Size size() {
    return new PartyRuntime.Size(
        owners.all().size(), owners.streamCount(), plans.all().size(), rounds.openWindows());
  }
}
