package io.zeph.reader.internal;

import io.zeph.reader.Missing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Collects missing time in order, and joins neighbours that have one reason. */
final class MissingTime {
  private final long tickMillis;
  private final List<Missing> all = new ArrayList<>();

  MissingTime(long tickMillis) {
    this.tickMillis = tickMillis;
  }

  void add(long fromTick, long untilTick, Missing.Reason reason) {
    Instant from = Instant.ofEpochMilli(fromTick * tickMillis);
    int last = all.size() - 1;
    if (last >= 0 && all.get(last).reason() == reason && all.get(last).until().equals(from)) {
      from = all.remove(last).from();
    }
    all.add(new Missing(from, Instant.ofEpochMilli(untilTick * tickMillis), reason));
  }

  List<Missing> list() {
    return List.copyOf(all);
  }
}
