package io.zeph.server.internal.shard;

import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Erasures that a revoked key has signed. That key may be a thief's, so each waits, and is
 * cancelled if the stream is announced under a new certificate. Otherwise it is carried out after
 * the wait.
 */
final class HeldErasures {
  private static final long WAIT_MILLIS = Duration.ofDays(14).toMillis();

  record HeldErasure(String stream, long dueAt, SignedAnnotation signed) {}

  private final Table<HeldErasure> table;
  private final Map<String, HeldErasure> byStream = new HashMap<>();
  private final NavigableSet<HeldErasure> byTime =
      new TreeSet<>(
          Comparator.comparingLong(HeldErasure::dueAt).thenComparing(HeldErasure::stream));

  HeldErasures(Store store) {
    table = new Table<>(store, FormatId.HELD_ERASURE, HeldErasure.class);
    table.forEach(this::index);
  }

  /** Starts the wait, unless it has already begun. */
  void hold(String stream, SignedAnnotation signed, long now) {
    if (!byStream.containsKey(stream)) {
      HeldErasure held = new HeldErasure(stream, now + WAIT_MILLIS, signed);
      table.put(Key.of(stream), held);
      index(held);
    }
  }

  void remove(String stream) {
    HeldErasure held = byStream.remove(stream);
    if (held != null) {
      byTime.remove(held);
      table.delete(Key.of(stream));
    }
  }

  long dueAt() {
    return byTime.isEmpty() ? Machine.NEVER : byTime.first().dueAt();
  }

  Optional<SignedAnnotation> due(long now) {
    return dueAt() <= now ? Optional.of(byTime.first().signed()) : Optional.empty();
  }

  private void index(HeldErasure held) {
    byStream.put(held.stream(), held);
    byTime.add(held);
  }
}
