package io.zeph.tests.faults;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Readings from which a row shows exactly what it counted. Each stream has a reading in every slot
 * of 100 ms, and an attribute of its own in which that reading sets the slot's bit.
 */
final class Workload {
  static final int STREAMS = 24;
  static final int FLOOR = 5;
  static final long SLOT_MILLIS = 100;
  static final int SLOTS_PER_WINDOW = 20;
  static final long WINDOW_MILLIS = SLOTS_PER_WINDOW * SLOT_MILLIS;
  static final long GRACE_MILLIS = 2000;

  static final String SCHEMA =
      """
      name: Meter
      tick: 1s
      idle: absent
      maxEventsPerTick: 10
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [%d], window: [2s], collusion: 0.1}
      streamAttributes:
        - {name: level, type: integer, min: -1000000, max: 1000000}
      """
              .formatted(FLOOR)
          + each("  - {name: bits%d, type: integer, min: 0, max: 1048576}\n");

  static final String POLICY =
      "privacyPolicy:\n  level: &all {option: aggr, clients: %d, window: 2s}\n".formatted(FLOOR)
          + each("  bits%d: *all\n");

  static final String QUERY =
      "CREATE STREAM q AS SELECT SUM(level) AS total, COUNT(level) AS readings"
          + each(", SUM(bits%1$d) AS slots%1$d")
          + " FROM Meter WINDOW TUMBLING (SIZE 2 SECONDS, GRACE PERIOD 2 SECONDS);";

  private Workload() {}

  static long level(int stream, long slot) {
    return new SplittableRandom(slot * STREAMS + stream).nextLong(-1_000_000, 1_000_000);
  }

  static long bit(long slot) {
    return 1L << (slot % SLOTS_PER_WINDOW);
  }

  static Map<String, Long> reading(int stream, long slot) {
    Map<String, Long> reading = new HashMap<>(Map.of("level", level(stream, slot)));
    // An attribute that one stream alone filled in would be suppressed.
    for (int each = 0; each < STREAMS; each++) {
      reading.put("bits" + each, each == stream ? bit(slot) : 0);
    }
    return reading;
  }

  private static String each(String pattern) {
    return IntStream.range(0, STREAMS).mapToObj(pattern::formatted).collect(Collectors.joining());
  }
}
