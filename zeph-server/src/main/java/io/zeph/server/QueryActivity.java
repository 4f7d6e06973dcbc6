package io.zeph.server;

import java.time.Instant;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What one transformer process has done for a query since it started, and what it holds now. A
 * window counts once for each group.
 *
 * @param released its released rows, including the revised and the recovered
 * @param withheld its withheld rows, by reason
 * @param revised rows that replaced a released row, under {@code EMIT CHANGES}
 * @param recovered rows that released a window which had been withheld
 * @param windows null once the query has ended, or has moved to other instances
 */
public record QueryActivity(
    long released,
    SortedMap<String, Long> withheld,
    long revised,
    long recovered,
    @Nullable Windows windows) {

  /**
   * The query's windows in this process's partitions.
   *
   * @param open those that wait for records or answers
   * @param dormant those that have a row, and can still recover or be revised
   * @param lastReleased the end of the latest released window, if there is one
   */
  public record Windows(long open, long dormant, @Nullable Instant lastReleased) {}
}
