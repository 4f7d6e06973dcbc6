package io.zeph.controller.internal;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.Rejections;
import io.zeph.controller.internal.owner.Retractions;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.owner.Suspensions;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.protocol.pairwise.PairwiseProtocol;
import io.zeph.controller.internal.protocol.proved.ProvedProtocol;
import io.zeph.controller.internal.protocol.trustees.TrusteesProtocol;
import io.zeph.controller.internal.protocol.twoserver.TwoServerProtocol;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.WindowDispatcher;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.RevocationExchange;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.message.RejectionNotice;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.schema.Protocol;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All that a host holds in memory. It can always be read again from the ledger. */
record ControllerState(
    PartyContext context,
    RevocationExchange revocations,
    OwnerStore owners,
    ControllerPlans plans,
    TokenContext tokens,
    WindowDispatcher windows,
    Registry registry,
    ControllerViews views,
    Resender resender)
    implements PartyRuntime.State {

  private static final String SERVICE = "service";
  private static final String PARTIES = "parties";

  static ControllerState load(PartyContext context, Recovery recovery, Secret partyRoot) {
    Ledger ledger = context.ledger();
    context.revocationExchange().load();

    String loss = recovery.loss();
    if (loss != null) {
      Suspensions.suspendAll(context, loss);
    }
    SchemaStore schemas = new SchemaStore(ledger);
    OwnerStore owners = new OwnerStore(context, schemas, recovery.restored(), partyRoot);
    PolicyEnforcer enforcer = new PolicyEnforcer(context, schemas);
    TokenContext tokens = TokenContext.load(context, owners, enforcer);
    ByProtocol<ControllerProtocol> protocols =
        new ByProtocol<>(protocol -> strategyOf(protocol, tokens, owners, recovery));
    ByProtocol<EnrolmentRules> enrolment = protocols.map(ControllerProtocol::enrolment);
    ControllerPlans plans =
        new ControllerPlans(context, owners, protocols.map(ControllerProtocol::plans));
    WindowDispatcher windows =
        new WindowDispatcher(tokens, owners, plans, protocols.map(ControllerProtocol::tokens));
    Registry registry =
        new Registry(context, schemas, owners, enrolment, windows, tokens.releases());
    AuditStart.reconstruct(ledger, schemas, owners, registry);
    if (loss != null) {
      AuditStart.afterLoss(owners);
      // The outbox has been emptied, and may have held a deletion.
      new Retractions(context).resend();
      registry.grants().afterRestore();
    }
    String service = context.service().keys().id().hex();
    boolean otherService = replace(ledger, SERVICE, service);
    boolean otherParties = replace(ledger, PARTIES, owners.parties().fingerprint());
    if (otherService) { // A service with another key cannot open the ingest keys.
      registry.announceAll();
    } else if (otherParties) {
      registry.announceDelegations();
    }
    registry.renewAnnotations();
    return new ControllerState(
        context,
        context.revocationExchange(),
        owners,
        plans,
        tokens,
        windows,
        registry,
        new ControllerViews(context, schemas, owners, plans, enforcer, enrolment),
        new Resender(context, registry));
  }

  /** Stores a setting, and tells whether it had another value. */
  private static boolean replace(Ledger ledger, String setting, String value) {
    boolean differs = !ledger.setting(setting).equals(Optional.of(value));
    if (differs) {
      ledger.putSetting(setting, value);
    }
    return differs;
  }

  /** The one place where a controller tells protocols apart. */
  private static ControllerProtocol strategyOf(
      Protocol protocol, TokenContext tokens, OwnerStore owners, Recovery recovery) {
    return switch (protocol) {
      case PAIRWISE -> PairwiseProtocol.create(tokens, owners);
      case TRUSTEES -> TrusteesProtocol.create(tokens, owners);
      case TWO_SERVER -> TwoServerProtocol.create(tokens.party(), owners);
      case PROVED -> ProvedProtocol.create(tokens, owners, recovery.restored());
    };
  }

  @Override
  public void receive(byte[] message) {
    if (Resend.FORMAT.matches(message)) {
      resender.receive(message);
    } else if (RejectionNotice.FORMAT.matches(message)) {
      Rejections.receive(context, owners, message);
    } else if (!Notice.FORMAT.matches(message)) {
      windows.receive(message);
    } else if (revocations.receive(message)) {
      windows.recheckAll();
    }
  }

  @Override
  public List<OutgoingRecord> finishBatch() {
    return windows.finishBatch();
  }

  @Override
  public long dueAt() {
    return windows.dueAt();
  }

  @Override
  public void beforeCommit() {
    owners.beforeCommit();
    tokens.beforeCommit();
  }

  @Override
  public void cleanUp() {
    revocations.offerDue();
    windows.cleanUp();
    resender.resendIfDue();
    registry.grants().releaseDue();
    registry.renewAnnotations();
  }

  @Override
  public void recheckAll() {
    revocations.save();
    windows.recheckAll();
  }

  @Override
  public Optional<PartyRuntime.Suspension> suspension() {
    return owners.suspensions().describe();
  }

  @Override
  public List<Expiry> expiries() {
    return Stream.concat(
            OwnerExpiries.of(context, owners).stream(),
            context.settings().setups().expiries().stream())
        .toList();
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
        owners.all().size(), owners.streamCount(), plans.all().size(), windows.openWindows());
  }
}
