package io.zeph.tests.simulation;

import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Registration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;

/**
 * When a stream's latest two-server consent was invalid from the start, as that of a controller
 * whose clock is days off is.
 */
final class ConsentLapses {
  private record Lapse(String stream, long from, long until) {}

  private final Map<String, Long> versions = new HashMap<>();
  private final List<Lapse> lapses = new ArrayList<>();

  void add(Annotation annotation, long now) {
    String stream = annotation.stream();
    if (annotation.version() <= versions.getOrDefault(stream, Long.MIN_VALUE)) {
      return;
    }
    versions.put(stream, annotation.version());
    lapses.replaceAll(
        each ->
            each.stream().equals(stream)
                ? new Lapse(stream, each.from(), Math.min(each.until(), now))
                : each);
    if (annotation.epochs().stream()
        .map(Annotation.Epoch::registration)
        .filter(Objects::nonNull)
        .map(Registration::consent)
        .filter(Objects::nonNull)
        .anyMatch(consent -> !consent.span().holdsAt(now))) {
      lapses.add(new Lapse(stream, now, Party.NEVER));
    }
  }

  /** Whether a lapse had begun by some time, and its end passes a test. */
  boolean any(String stream, long begunBy, LongPredicate end) {
    return lapses.stream()
        .anyMatch(
            each ->
                each.stream().equals(stream) && each.from() <= begunBy && end.test(each.until()));
  }
}
