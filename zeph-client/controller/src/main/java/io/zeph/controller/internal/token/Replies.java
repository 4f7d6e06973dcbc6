package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds messages for the transformer, and holds them until their transaction is committed. */
public final class Replies {
  private final PartyContext context;
  private final String topic;
  private List<OutgoingRecord> pending = new ArrayList<>();

  Replies(PartyContext context) {
    this.context = context;
    this.topic = context.settings().topics().replies();
  }

  public void send(OutgoingRecord message) {
    pending.add(message);
  }

  List<OutgoingRecord> take() {
    List<OutgoingRecord> taken = pending;
    pending = new ArrayList<>();
    return taken;
  }

  OutgoingRecord ready(Claim claim, boolean deferred) {
    return answer(claim.member, claim.window(), claim.attempt(), null, deferred);
  }

  OutgoingRecord refusal(Claim claim, Refusal refusal) {
    return answer(claim.member, claim.window(), claim.attempt(), refusal, false);
  }

  /** For a request that names no member which this host holds. */
  OutgoingRecord refusal(Request request, MacKey channel, Refusal refusal) {
    long start = request.window().start();
    return tagged(
        new Ready(
            request.plan(),
            request.controller(),
            start,
            request.member(),
            refusal,
            false,
            request.attempt()),
        request.route(),
        channel);
  }

  public void refuse(LocalMember member, Window window, int attempt, Refusal refusal) {
    send(answer(member, window, attempt, refusal, false));
  }

  public void resend(HeldPlan plan, Bytes token) {
    context.counters().add(PartyCounters.Event.TOKENS_RESENT);
    send(token(plan, token));
  }

  public OutgoingRecord token(HeldPlan plan, Bytes token) {
    return new OutgoingRecord(topic, plan.plan().route(), token);
  }

  private OutgoingRecord answer(
      LocalMember member, Window window, int attempt, @Nullable Refusal refusal, boolean deferred) {
    HeldPlan plan = member.plan();
    return tagged(
        new Ready(
            plan.id(),
            member.owner().id(),
            window.start(),
            member.index(),
            refusal,
            deferred,
            attempt),
        plan.plan().route(),
        member.participant().channel());
  }

  private OutgoingRecord tagged(Ready ready, String route, MacKey channel) {
    if (ready.refusal() != null) {
      context.counters().add(ready.refusal());
    }
    return new OutgoingRecord(
        topic, route, Bytes.of(Ready.FORMAT.encodeTagged(ready, channel::hmac)));
  }
}
