package io.zeph.party.internal.runtime;

import io.zeph.shared.internal.plan.Refusal;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** What a party has done since it started. Thread-safe. */
public final class PartyCounters {
  public enum Event {
    PLANS_ACCEPTED,
    REQUESTS_READY,
    REQUESTS_DEFERRED,
    TOKENS_ISSUED,
    TOKENS_RESENT,
    MESSAGES_MALFORMED,
    MESSAGES_FORGED
  }

  /** The counts by an event's name in lower case, and by a refusal's code. */
  public record Snapshot(Map<String, Long> events, Map<String, Long> refusals) {}

  private final Map<Event, LongAdder> events = zeros(Event.class);
  private final Map<Refusal, LongAdder> refusals = zeros(Refusal.class);

  public void add(Event event) {
    Objects.requireNonNull(events.get(event)).increment();
  }

  public void add(Refusal refusal) {
    Objects.requireNonNull(refusals.get(refusal)).increment();
  }

  public void addAll(PartyCounters other) {
    other.events.forEach((event, n) -> Objects.requireNonNull(events.get(event)).add(n.sum()));
    other.refusals.forEach(
        (refusal, n) -> Objects.requireNonNull(refusals.get(refusal)).add(n.sum()));
  }

  public Snapshot snapshot() {
    Map<String, Long> byEvent = new TreeMap<>();
    Map<String, Long> byRefusal = new TreeMap<>();
    events.forEach((event, n) -> byEvent.put(event.name().toLowerCase(Locale.ROOT), n.sum()));
    refusals.forEach((refusal, n) -> byRefusal.put(refusal.code(), n.sum()));
    return new Snapshot(byEvent, byRefusal);
  }

  private static <K extends Enum<K>> Map<K, LongAdder> zeros(Class<K> keys) {
    Map<K, LongAdder> counts = new EnumMap<>(keys);
    EnumSet.allOf(keys).forEach(key -> counts.put(key, new LongAdder()));
    return counts;
  }
}
