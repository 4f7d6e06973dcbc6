package io.zeph.controller.internal.round;

import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds messages for the transformer, and holds them until their transaction is committed. */
final class Replies {
  private final PartyContext context;
  private final String topic;
  private List<OutgoingRecord> pending = new ArrayList<>();

  Replies(PartyContext context) {
    this.context = context;
    this.topic = context.settings().topics().replies();
  }

  void send(OutgoingRecord message) {
    pending.add(message);
  }

  List<OutgoingRecord> take() {
    List<OutgoingRecord> taken = pending;
    pending = new ArrayList<>();
    return taken;
  }

  OutgoingRecord ready(LocalMember seat, Window window, boolean deferred) {
    return answer(seat, window, null, deferred);
  }

  OutgoingRecord refusal(LocalMember seat, Window window, Refusal refusal) {
    return answer(seat, window, refusal, false);
  }

  /** For a request that names no seat which this host knows. */
  OutgoingRecord refusal(Request request, MacKey channel, Refusal refusal) {
    long start = request.window().start();
    return tagged(
        new Ready(request.plan(), request.controller(), start, request.member(), refusal, false),
        request.route(),
        channel);
  }

  OutgoingRecord token(HeldPlan plan, Bytes token) {
    return new OutgoingRecord(topic, plan.plan().route(), token);
  }

  private OutgoingRecord answer(
      LocalMember seat, Window window, @Nullable Refusal refusal, boolean deferred) {
    HeldPlan plan = seat.plan();
    return tagged(
        new Ready(plan.id(), seat.owner().id(), window.start(), seat.member(), refusal, deferred),
        plan.plan().route(),
        seat.participant().channel());
  }

  private OutgoingRecord tagged(Ready ready, String route, MacKey channel) {
    if (ready.refusal() != null) {
      context.counters().add(ready.refusal());
    }
    return new OutgoingRecord(
        topic, route, Bytes.of(Ready.FORMAT.encodeTagged(ready, channel::hmac)));
  }
}
