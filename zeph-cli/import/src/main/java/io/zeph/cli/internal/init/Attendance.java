package io.zeph.cli.internal.init;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many owners have readings in the windows of one size. */
final class Attendance {
  private final Windows windows;
  private final NavigableMap<Integer, Long> windowsByOwners = new TreeMap<>();
  private Window current = new Window(0, 0);
  private int present;

  Attendance(Windows windows) {
    this.windows = windows;
  }

  /** Takes readings in time order, each with the time of its owner's reading before. */
  void add(long time, long before) {
    if (present == 0 || time >= current.end()) {
      current = windows.at(time);
      present = 0;
    }
    if (before < current.start()) {
      windowsByOwners.computeIfPresent(present, (owners, count) -> count == 1 ? null : count - 1);
      windowsByOwners.merge(++present, 1L, Long::sum);
    }
  }

  Windows windows() {
    return windows;
  }

  long windowsWithReadings() {
    return windowsByOwners.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The number of owners that this share of the windows with readings reaches. */
  int owners(double share) {
    double missing = share * windowsWithReadings();
    for (Map.Entry<Integer, Long> entry : windowsByOwners.descendingMap().entrySet()) {
      missing -= entry.getValue();
      if (missing <= 0) {
        return entry.getKey();
      }
    }
    return 0;
  }
}
