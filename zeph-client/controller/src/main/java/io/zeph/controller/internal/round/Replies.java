package io.zeph.controller.internal.round;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.Outgoing;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.Seat;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds messages for the transformer, and holds them until their transaction is committed. */
final class Replies {
  private final Context context;
  private final String topic;
  private List<Outgoing> pending = new ArrayList<>();

  Replies(Context context) {
    this.context = context;
    this.topic = context.settings().topics().replies();
  }

  void send(Outgoing message) {
    pending.add(message);
  }

  List<Outgoing> take() {
    List<Outgoing> taken = pending;
    pending = new ArrayList<>();
    return taken;
  }

  Outgoing ready(Seat seat, Window window, boolean deferred) {
    return answer(seat, window, null, deferred);
  }

  Outgoing refusal(Seat seat, Window window, Refusal refusal) {
    return answer(seat, window, refusal, false);
  }

  /** For a request that names no seat which this host knows. */
  Outgoing refusal(Request request, MacKey channel, Refusal refusal) {
    long start = request.window().start();
    return tagged(
        new Ready(request.plan(), request.controller(), start, request.member(), refusal, false),
        request.route(),
        channel);
  }

  Outgoing token(HeldPlan plan, Bytes token) {
    return new Outgoing(topic, plan.plan().route(), token);
  }

  private Outgoing answer(Seat seat, Window window, @Nullable Refusal refusal, boolean deferred) {
    HeldPlan plan = seat.plan();
    return tagged(
        new Ready(plan.id(), seat.owner().id(), window.start(), seat.member(), refusal, deferred),
        plan.plan().route(),
        seat.participant().channel());
  }

  private Outgoing tagged(Ready ready, String route, MacKey channel) {
    if (ready.refusal() != null) {
      context.counters().add(ready.refusal());
    }
    return new Outgoing(topic, route, Bytes.of(Ready.FORMAT.encodeTagged(ready, channel::hmac)));
  }
}
