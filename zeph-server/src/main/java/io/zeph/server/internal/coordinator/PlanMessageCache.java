package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The messages that published a plan and its roster, kept for a party that has missed them. */
public final class PlanMessageCache {
  /** A party reports a lost plan once for each window and stream, and one copy serves them all. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  /** Stands for the trustees' topic among the partitions of the controllers' one. */
  private static final int TRUSTEES = -1;

  private final Table<ToCoordinator.PlanMessage> table;
  private final ServerOutbox outbox;
  private final Map<Bytes, Map<Integer, Long>> resentAt = new HashMap<>();

  PlanMessageCache(Store store, ServerOutbox outbox) {
    this.table = new Table<>(store, FormatId.TRUSTEES_PAPER, ToCoordinator.PlanMessage.class);
    this.outbox = outbox;
  }

  void add(ToCoordinator.PlanMessage cached) {
    table.put(Key.of(cached.plan()).and(cached.number()), cached);
  }

  /** Sends a plan to its trustees again. */
  public void resendToThirdParties(Bytes plan, long now) {
    if (mayResend(plan, TRUSTEES, now)) {
      forEach(plan, outbox::toTrustees);
    }
  }

  /** Visits a plan's messages in the order in which they were published. */
  public void forEach(Bytes plan, Consumer<byte[]> action) {
    scan(plan, cached -> action.accept(cached.message().toArray()));
  }

  /** The plan's bytes as the service signed them, unless Kafka deleted that message unread. */
  public Optional<Bytes> encodedPlan(Bytes plan) {
    return table
        .get(Key.of(plan).and(0))
        .map(
            first ->
                ((Broadcast.SignedPlan) Broadcast.FORMAT.decode(first.message().toArray())).plan());
  }

  void remove(Bytes plan) {
    resentAt.remove(plan);
    scan(plan, cached -> table.delete(Key.of(plan).and(cached.number())));
  }

  /** Says yes at most once in a while for one plan and partition. */
  boolean mayResend(Bytes plan, int partition, long now) {
    Map<Integer, Long> times = resentAt.computeIfAbsent(plan, unused -> new HashMap<>());
    Long last = times.get(partition);
    boolean due = last == null || Math.abs(now - last) >= RESEND_SPACING_MILLIS;
    if (due) {
      times.put(partition, now);
    }
    return due;
  }

  private void scan(Bytes plan, Consumer<ToCoordinator.PlanMessage> action) {
    for (int number = 0; ; number++) {
      Optional<ToCoordinator.PlanMessage> cached = table.get(Key.of(plan).and(number));
      if (cached.isEmpty()) {
        return;
      }
      action.accept(cached.get());
    }
  }
}
