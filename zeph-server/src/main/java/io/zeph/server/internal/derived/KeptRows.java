package io.zeph.server.internal.derived;

import io.zeph.query.internal.derived.SourceRow;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The latest row of each window and group that this coordinator has written, until it expires. */
final class KeptRows {
  private static final long SWEEP_EVERY_MILLIS = Duration.ofDays(1).toMillis();
  private static final int ROWS_PER_STEP = 1000;

  /**
   * @param plannedUntil no further group gets a window that starts earlier
   * @param cutAt from where rows are lacking because the query was terminated, or never
   */
  record State(Feed feed, long plannedUntil, long cutAt, long changedAt) {}

  private final Table<SourceRow> rows;
  private final Table<State> stateTable;
  private final Map<Feed, State> states = new LinkedHashMap<>();
  private final Deque<Feed> unswept = new ArrayDeque<>();
  private final long keptMillis;
  private long sweptUntil;
  private long sweepAt;

  KeptRows(Store store, long keptMillis) {
    this.keptMillis = keptMillis;
    rows = new Table<>(store, FormatId.KEPT_ROW, SourceRow.class);
    stateTable = new Table<>(store, FormatId.FEED, State.class);
    stateTable.forEach(state -> states.put(state.feed(), state));
  }

  void put(Feed feed, SourceRow row) {
    if (!states.containsKey(feed)) {
      save(stateOf(feed));
    }
    rows.put(Position.of(row).under(feed.key()), row);
  }

  void scan(Feed feed, Position from, long untilMillis, Table.Visitor<SourceRow> visitor) {
    rows.scan(from.under(feed.key()), feed.key().and(untilMillis), visitor);
  }

  State stateOf(Feed feed) {
    return states.getOrDefault(feed, new State(feed, 0, Machine.NEVER, 0));
  }

  void advance(Feed feed, long plannedUntil, long cutAt, long now) {
    State old = stateOf(feed);
    if (plannedUntil != old.plannedUntil() || cutAt < old.cutAt()) {
      save(new State(feed, plannedUntil, Math.min(cutAt, old.cutAt()), now));
    }
  }

  long dueAt() {
    return states.isEmpty() ? Machine.NEVER : sweepAt;
  }

  /** Deletes some of what has expired. */
  void sweep(long now, Predicate<Feed> isRead) {
    if (unswept.isEmpty()) {
      unswept.addAll(states.keySet());
    }
    Feed feed = unswept.element();
    // A row is only deleted once its window's end is as old, so the scan stops at the first other.
    long limit = now - keptMillis;
    List<SourceRow> expired = new ArrayList<>();
    boolean emptied =
        feed.launch() < limit
            && rows.scan(
                feed.key().and(sweptUntil),
                feed.key().and(Machine.NEVER),
                row ->
                    row.window().end() < limit
                        && expired.add(row)
                        && expired.size() < ROWS_PER_STEP);
    expired.forEach(row -> rows.delete(Position.of(row).under(feed.key())));
    if (expired.size() == ROWS_PER_STEP) {
      sweptUntil = expired.get(ROWS_PER_STEP - 1).window().start();
      return;
    }
    if (emptied && stateOf(feed).changedAt() < limit && !isRead.test(feed)) {
      states.remove(feed);
      stateTable.delete(feed.key());
    }
    sweptUntil = 0;
    unswept.remove();
    if (unswept.isEmpty()) {
      sweepAt = now + SWEEP_EVERY_MILLIS;
    }
  }

  private void save(State state) {
    states.put(state.feed(), state);
    stateTable.put(state.feed().key(), state);
  }
}
