package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.controller.internal.trustee.core.TrusteePlans;
import io.zeph.controller.internal.trustee.core.TrusteeProtocol;
import io.zeph.controller.internal.trustee.light.LightServer;
import io.zeph.controller.internal.trustee.masks.MaskingProtocol;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** All that a trustee holds in memory. It hands each message to the protocol that it belongs to. */
public final class TrusteeState implements PartyRuntime.State {
  private final PartyContext context;
  private final AnswerLog answerLog;
  private final List<TrusteeProtocol> protocols;
  private final TrusteePlans plans;
  private final AnswerStore answers;
  private List<OutgoingRecord> replies = new ArrayList<>();
  private boolean unparked;

  TrusteeState(PartyContext context, Recovery recovery) {
    this.context = context;
    context.revocationExchange().load();
    answerLog = new AnswerLog(context, recovery);
    ByProtocol<Optional<TrusteeProtocol>> strategies =
        new ByProtocol<>(protocol -> strategyOf(protocol, context, answerLog));
    protocols = strategies.all().stream().flatMap(Optional::stream).toList();
    plans = new TrusteePlans(context, answerLog.keys(), strategies);
    answers = new AnswerStore(context);
  }

  /** The one place where a trustee tells protocols apart. Empty if it has no part in one. */
  private static Optional<TrusteeProtocol> strategyOf(
      Protocol protocol, PartyContext context, AnswerLog answerLog) {
    return switch (protocol) {
      case PAIRWISE, PROVED -> Optional.empty();
      case TRUSTEES -> Optional.of(new MaskingProtocol(context, answerLog));
      case TWO_SERVER -> Optional.of(new LightServer(context, answerLog));
    };
  }

  String certificateRequest(String name) {
    return answerLog.keys().certificateRequestPem(Role.TRUSTEE, name);
  }

  @Override
  public void receive(byte[] message) {
    for (TrusteeProtocol protocol : protocols) {
      if (protocol.receive(message, plans, replies::add)) {
        return;
      }
    }
    if (!Notice.FORMAT.matches(message)) {
      onBroadcast(message);
    } else if (context.revocationExchange().receive(message)) {
      recheckAll();
    }
  }

  @Override
  public List<OutgoingRecord> finishBatch() {
    plans.concludeChecks();
    receiveUnparked();
    List<OutgoingRecord> taken = replies;
    replies = new ArrayList<>();
    if (!unparked) {
      return taken;
    }
    unparked = false;
    taken.forEach(context.outbox()::add);
    return List.of();
  }

  @Override
  public void cleanUp() {
    context.revocationExchange().offerDue();
    answers.expire();
    plans.prune();
    protocols.forEach(protocol -> protocol.cleanUp(plans));
  }

  @Override
  public void recheckAll() {
    context.revocationExchange().save();
    plans.all().forEach(TrusteePlan::recheckCertificates);
  }

  @Override
  public PartyRuntime.Size size() {
    return new PartyRuntime.Size(
        plans.peerCount(),
        plans.memberCount(),
        plans.all().size(),
        protocols.stream().mapToInt(TrusteeProtocol::openWindows).sum());
  }

  @Override
  public Optional<PartyRuntime.Suspension> suspension() {
    return answerLog.suspension().map(cause -> new PartyRuntime.Suspension(0, cause));
  }

  @Override
  public List<Expiry> expiries() {
    return plans.expiries();
  }

  @Override
  public void confirmAll() {
    answerLog.confirm();
  }

  @Override
  public Secret seedOf(String keyId) {
    throw new IllegalStateException("a trustee has no tenants");
  }

  @Override
  public void close() {
    plans.close();
  }

  private void receiveUnparked() {
    List<byte[]> messages = plans.takeUnparked();
    unparked |= !messages.isEmpty();
    messages.forEach(this::receive);
  }

  private void onBroadcast(byte[] message) {
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (!(broadcast instanceof Broadcast.Retire retire)) {
      protocols.forEach(protocol -> protocol.onBroadcast(broadcast, plans));
      plans.receive(broadcast, message);
      receiveUnparked();
    } else if (plans.onRetire(retire)) {
      answers.forget(retire.plan());
      protocols.forEach(protocol -> protocol.onRetire(retire.plan()));
    }
  }
}
