package io.zeph.tests.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The queries of a run, with the schema, the policy and the readings that they need. */
enum Workload {
  FAULTS(5),

  /** It has the default grace period. */
  OUTAGES(30),

  /** It has a dead device, and a late period that even a short run outlasts. */
  SOAK(2);

  static final int STREAMS = 24;
  static final int DEAD_STREAM = STREAMS;
  static final long SLOT_MILLIS = 100;
  static final int SLOTS_PER_WINDOW = 20;
  static final long WINDOW_MILLIS = SLOTS_PER_WINDOW * SLOT_MILLIS;
  static final int SOAK_LATE_SECONDS = 20;

  private final int graceSeconds;

  Workload(int graceSeconds) {
    this.graceSeconds = graceSeconds;
  }

  List<Query> queries() {
    return switch (this) {
      case FAULTS -> List.of(Query.PLAIN);
      case OUTAGES -> List.of(Query.values());
      case SOAK -> List.of(Query.PLAIN, Query.REVISED, Query.BILLS);
    };
  }

  /** The streams on a population's roster, dead or alive. */
  int enrolled() {
    return this == SOAK ? STREAMS + 1 : STREAMS;
  }

  String schema() {
    return """
    name: Meter
    tick: 1s
    idle: absent
    maxEventsPerTick: 10
    streamPolicyOptions:
      - {name: aggr, option: aggregate, clients: [%d, %d], window: [2s], collusion: 0.1}
      - {name: own, option: stream-aggregate, window: [2s]}
    streamAttributes:
    """
            .formatted(Query.PLAIN.floor, Query.STRICT.floor)
        + queries().stream()
            .flatMap(Workload::attributes)
            .map("  - {name: %s, type: integer, min: -1000000, max: 1048576}\n"::formatted)
            .collect(Collectors.joining());
  }

  String policy() {
    return queries().stream()
        .flatMap(query -> attributes(query).map(name -> "  " + name + ": " + query.choice()))
        .collect(Collectors.joining("\n", "privacyPolicy:\n", "\n"));
  }

  String sql(Query query) {
    String properties = this == SOAK ? "WITH (LATE_PERIOD = '" + SOAK_LATE_SECONDS + "s')" : "";
    return query.sql(properties, graceSeconds);
  }

  Map<String, Long> reading(int stream, long slot) {
    Map<String, Long> reading = new HashMap<>();
    for (Query query : queries()) {
      reading.put(query.id(), level(stream, slot));
      // An attribute that one stream alone filled in would be suppressed.
      for (int each : query.streams()) {
        reading.put(query.bits(each), each == stream ? bit(slot) : 0);
      }
    }
    return reading;
  }

  static long level(int stream, long slot) {
    return new SplittableRandom(slot * STREAMS + stream).nextLong(-1_000_000, 1_000_000);
  }

  static long bit(long slot) {
    return 1L << (slot % SLOTS_PER_WINDOW);
  }

  private static Stream<String> attributes(Query query) {
    return Stream.concat(Stream.of(query.id()), query.allBits());
  }
}
