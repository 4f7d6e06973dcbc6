package io.zeph.server.internal.message;

import org.jspecify.annotations.Nullable;

/**
 * Adjacent windows of one group that are to run again, under a plan of their own.
 *
 * @param retryEnd where the RETRY ends that this is a part of, or null for late streams
 */
public record Repair(String route, Period period, @Nullable Long retryEnd) {
  public boolean isRetry() {
    return retryEnd != null;
  }

  public Repair until(long millis) {
    return new Repair(route, period.within(new Period(period.fromMillis(), millis)), retryEnd);
  }
}
