package io.zeph.controller.internal.budget;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;

/**
 * Adjacent windows of one stream that were released for one purpose.
 *
 * @param leastOwners the smallest population among them
 * @param lastAt when the latest token was issued
 */
public record ReleaseRun(
    long from, long until, long windows, int leastOwners, int mostOwners, long lastAt) {

  ReleaseRun followedBy(ReleaseRun next) {
    return new ReleaseRun(
        from,
        next.until,
        windows + next.windows,
        Math.min(leastOwners, next.leastOwners),
        Math.max(mostOwners, next.mostOwners),
        Math.max(lastAt, next.lastAt));
  }

  /** How many of its windows overlap a period. */
  long windowsIn(Window period, Windows grid) {
    long start = Math.max(from, period.start());
    long end = Math.min(until, period.end());
    if (start >= end) {
      return 0;
    }
    if (start == from && end == until) {
      return windows;
    }
    long size = grid.size().leastMillis();
    if (grid.longestMillis() == size && until - from == windows * size) {
      return (end - 1 - from) / size - (start - from) / size + 1;
    }
    if (!grid.hasKnownZone()) {
      return windows;
    }
    // Under the time-zone data of its day, one more window may have reached into the period.
    long count = grid.isBorder(from) && grid.isBorder(until) ? 0 : 1;
    for (long at = start; at < end; at = grid.at(at).end()) {
      count++;
    }
    return Math.min(count, windows);
  }
}
