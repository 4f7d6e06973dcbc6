package io.zeph.tests.faults;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The plaintext: what the meters say became of each reading, as bits by stream and window. */
final class Readings {
  enum Fate {
    OFFERED,
    REFUSED,
    DELIVERED
  }

  private record Place(Fate fate, int stream, long window) {}

  private final Map<Place, Long> slots = new ConcurrentHashMap<>();

  void hear(String line) {
    String[] words = line.split(" ", -1);
    long slot = Long.parseLong(words[2]);
    Place place =
        new Place(
            Fate.valueOf(words[0]), Integer.parseInt(words[1]), slot / Workload.SLOTS_PER_WINDOW);
    slots.merge(place, Workload.bit(slot), (a, b) -> a | b);
  }

  long accepted(int stream, long window) {
    return slots(Fate.OFFERED, stream, window) & ~slots(Fate.REFUSED, stream, window);
  }

  long delivered(int stream, long window) {
    return slots(Fate.DELIVERED, stream, window);
  }

  long streamsThatDelivered() {
    return slots.keySet().stream()
        .filter(place -> place.fate() == Fate.DELIVERED)
        .map(Place::stream)
        .distinct()
        .count();
  }

  private long slots(Fate fate, int stream, long window) {
    return slots.getOrDefault(new Place(fate, stream, window), 0L);
  }
}
