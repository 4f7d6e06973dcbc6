package io.zeph.server.internal.runtime;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.LongAdder;

/** What one transformer process has counted. Work that is replayed after a crash counts again. */
public final class ServerCounters {
  public enum Event {
    RECORDS_ACCEPTED,
    RECORDS_DUPLICATE,
    RECORDS_LATE,
    RECORDS_REJECTED,
    MESSAGES_LOST,
    ROWS_DELAYED,
    STREAMS_EXCLUDED,
    CONTROLLERS_MISSING,
    TRUSTEE_REFUSALS,
    DEVICES_REGISTERED,
    WINDOWS_RELEASED,
    WINDOWS_WITHHELD
  }

  private final Map<Event, ConcurrentMap<String, LongAdder>> counts = new EnumMap<>(Event.class);

  public ServerCounters() {
    for (Event event : Event.values()) {
      counts.put(event, new ConcurrentHashMap<>());
    }
  }

  public void count(Event event) {
    add(event, "", 1);
  }

  public void add(Event event, String reason, long amount) {
    if (amount != 0) {
      of(event).computeIfAbsent(reason, unused -> new LongAdder()).add(amount);
    }
  }

  public SortedMap<String, Long> byReason(Event event) {
    SortedMap<String, Long> totals = new TreeMap<>();
    of(event).forEach((reason, count) -> totals.put(reason, count.sum()));
    return totals;
  }

  private ConcurrentMap<String, LongAdder> of(Event event) {
    return Objects.requireNonNull(counts.get(event));
  }
}
