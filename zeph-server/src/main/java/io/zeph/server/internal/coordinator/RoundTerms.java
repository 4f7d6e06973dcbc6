package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.plan.Window;

/**
 * What a {@link Round} inherits from earlier runs of its window.
 *
 * @param lateFrom where the late period begins
 * @param rows how many rows the window has had
 * @param attempt how often it has been run under the same plan
 * @param origin for a repair of late streams, the plan that left them out; otherwise empty
 * @param last whether the late period is over, and every shard has reported what came in it
 */
record RoundTerms(long lateFrom, int rows, int attempt, Bytes origin, boolean last) {
  /** A past window's late period begins when it is opened, since nobody was asked before. */
  static RoundTerms first(Window window, long now, int rows) {
    return new RoundTerms(Math.max(window.end(), now), rows, 0, Bytes.EMPTY, false);
  }

  RoundTerms again(boolean isLast) {
    return new RoundTerms(lateFrom, rows, attempt + 1, origin, isLast);
  }

  RoundTerms forPartOf(Bytes plan, boolean isLast) {
    return new RoundTerms(lateFrom, rows, 0, plan, isLast);
  }

  RoundTerms afterRow() {
    return new RoundTerms(lateFrom, rows + 1, attempt, origin, last);
  }

  boolean isPart() {
    return origin.length() > 0;
  }

  long retryUntil(LivePlan plan) {
    return lateFrom + plan.plan().lateMillis();
  }
}
