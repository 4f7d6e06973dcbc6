package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Optional;
import java.util.function.Consumer;

/** Each plan as the service signed it. For a plan of 0.1.0, the messages with its roster follow. */
public final class PlanMessageCache {
  private final Table<ToCoordinator.PlanMessage> table;

  PlanMessageCache(Store store) {
    this.table = new Table<>(store, FormatId.TRUSTEES_PAPER, ToCoordinator.PlanMessage.class);
  }

  void add(ToCoordinator.PlanMessage cached) {
    table.put(Key.of(cached.plan()).and(cached.number()), cached);
  }

  /** Visits a plan's messages in the order in which they were published. */
  void forEach(Bytes plan, Consumer<byte[]> action) {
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
    scan(plan, cached -> table.delete(Key.of(plan).and(cached.number())));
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
