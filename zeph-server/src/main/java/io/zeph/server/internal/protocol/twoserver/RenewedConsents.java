package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The consents that owners have renewed since their plan was published. A light server does not
 * store them, so they are kept here to be sent again, in the table of the plan's published
 * messages.
 */
final class RenewedConsents {
  private static final int BYTES_PER_MESSAGE = 500_000;
  private static final Bytes SECTION = Bytes.utf8("consents");

  /** Every open window asks for the lost consents, and one copy serves them all. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  /** What has passed between one plan and its light server since this coordinator started. */
  private static final class Traffic {
    final List<Runnable> waiting = new ArrayList<>();
    long renewals;
    long resentAt;
  }

  private final Table<ToCoordinator.PlanMessage> table;
  private final ServerOutbox outbox;
  private final Map<Bytes, Traffic> traffic = new HashMap<>();

  RenewedConsents(Store store, ServerOutbox outbox) {
    this.table = new Table<>(store, FormatId.TRUSTEES_PAPER, ToCoordinator.PlanMessage.class);
    this.outbox = outbox;
  }

  void add(ToCoordinator.Renewed renewed) {
    int member = renewed.renewal().member();
    Key key = keyOf(renewed.plan(), member);
    byte[] message = encode(renewed.plan(), List.of(renewed.renewal()));
    ToCoordinator.PlanMessage cached =
        new ToCoordinator.PlanMessage(renewed.plan(), member, Bytes.of(message));
    if (table.get(key).equals(Optional.of(cached))) {
      return;
    }
    table.put(key, cached);
    outbox.toTrustees(message);
    Traffic ofPlan = trafficOf(renewed.plan());
    ofPlan.renewals++;
    List<Runnable> woken = List.copyOf(ofPlan.waiting);
    ofPlan.waiting.clear();
    woken.forEach(Runnable::run);
  }

  /** Rises with each renewal. */
  long count(Bytes plan) {
    return trafficOf(plan).renewals;
  }

  /** Runs an action once the count has passed a value, which may be at once. */
  void after(Bytes plan, long count, Runnable action) {
    if (count(plan) > count) {
      action.run();
    } else {
      trafficOf(plan).waiting.add(action);
    }
  }

  void forget(Bytes plan, Runnable action) {
    trafficOf(plan).waiting.remove(action);
  }

  void resend(Bytes plan, long now) {
    Traffic ofPlan = trafficOf(plan);
    if (Math.abs(now - ofPlan.resentAt) < RESEND_SPACING_MILLIS) {
      return;
    }
    ofPlan.resentAt = now;
    List<Broadcast.Renewal> all = of(plan);
    for (int first = 0, end = 0; first < all.size(); first = end) {
      for (int bytes = 0; end < all.size() && bytes < BYTES_PER_MESSAGE; end++) {
        bytes += all.get(end).consent().size();
      }
      outbox.toTrustees(encode(plan, all.subList(first, end)));
    }
  }

  void remove(Bytes plan) {
    traffic.remove(plan);
    of(plan).forEach(each -> table.delete(keyOf(plan, each.member())));
  }

  private Traffic trafficOf(Bytes plan) {
    return traffic.computeIfAbsent(plan, unused -> new Traffic());
  }

  private List<Broadcast.Renewal> of(Bytes plan) {
    List<Broadcast.Renewal> all = new ArrayList<>();
    table.scan(
        keyOf(plan, 0),
        keyOf(plan, Integer.MAX_VALUE),
        cached ->
            all.addAll(
                ((Broadcast.Renewals) Broadcast.FORMAT.decode(cached.message().toArray()))
                    .renewals()));
    return all;
  }

  private static Key keyOf(Bytes plan, int member) {
    return Key.of(plan).and(SECTION).and(member);
  }

  private static byte[] encode(Bytes plan, List<Broadcast.Renewal> renewals) {
    return Broadcast.FORMAT.encode(new Broadcast.Renewals(plan, renewals));
  }
}
