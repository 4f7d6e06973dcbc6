package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The messages that published a plan and its roster, kept for a party that has missed them. */
final class PlanMessageCache {
  /** Each waiting window and seat reports the same loss. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  /** Stands for the trustees' topic among the partitions of the controllers' one. */
  private static final int TRUSTEES = -1;

  private final Table<ToCoordinator.PlanMessage> table;
  private final ServerOutbox outbox;
  private final Partitions partitions;
  private final Map<Bytes, Map<Integer, Long>> resentAt = new HashMap<>();

  PlanMessageCache(Store store, ServerOutbox outbox, Partitions partitions) {
    this.table = new Table<>(store, FormatId.TRUSTEES_PAPER, ToCoordinator.PlanMessage.class);
    this.outbox = outbox;
    this.partitions = partitions;
  }

  void add(ToCoordinator.PlanMessage paper) {
    table.put(Key.of(paper.plan()).and(paper.number()), paper);
  }

  /** Sends a plan to its trustees again. */
  void resend(Bytes plan, long now) {
    if (takeTurn(plan, TRUSTEES, now)) {
      forEach(plan, paper -> outbox.toTrustees(paper.message().toArray()));
    }
  }

  /** Sends a plan to a controller again, since the next window has already opened under it. */
  void resend(LivePlan plan, Bytes controller, long now) {
    int partition = partitions.ofController(controller);
    if (!takeTurn(plan.id(), partition, now)) {
      return;
    }
    if (!plan.hasTrustees()) {
      forEach(plan.id(), paper -> outbox.toController(partition, paper.message().toArray()));
      return;
    }
    List<PlanMember> seats =
        plan.seats().stream()
            .filter(seat -> partitions.ofController(seat.controller()) == partition)
            .toList();
    byte[] first = table.get(Key.of(plan.id()).and(0)).orElseThrow().message().toArray();
    outbox.seat(((Broadcast.SignedPlan) Broadcast.FORMAT.decode(first)).plan(), seats);
  }

  void remove(Bytes plan) {
    resentAt.remove(plan);
    forEach(plan, paper -> table.delete(Key.of(plan).and(paper.number())));
  }

  private boolean takeTurn(Bytes plan, int readers, long now) {
    Map<Integer, Long> times = resentAt.computeIfAbsent(plan, unused -> new HashMap<>());
    Long last = times.get(readers);
    boolean due = last == null || Math.abs(now - last) >= RESEND_SPACING_MILLIS;
    if (due) {
      times.put(readers, now);
    }
    return due;
  }

  private void forEach(Bytes plan, Consumer<ToCoordinator.PlanMessage> action) {
    for (int number = 0; ; number++) {
      Optional<ToCoordinator.PlanMessage> paper = table.get(Key.of(plan).and(number));
      if (paper.isEmpty()) {
        return;
      }
      action.accept(paper.get());
    }
  }
}
