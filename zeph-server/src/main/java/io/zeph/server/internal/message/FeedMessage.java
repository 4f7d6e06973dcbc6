package io.zeph.server.internal.message;

import io.zeph.query.internal.derived.SourceRow;
import io.zeph.query.internal.sealed.QuerySource;
import java.util.List;

/**
 * How rows reach a derived query. Its <em>home</em> is the one coordinator that writes its rows,
 * and its <em>feeders</em> are those that write its source's.
 */
public sealed interface FeedMessage
    permits FeedMessage.Derive,
        FeedMessage.Subscribe,
        FeedMessage.Unsubscribe,
        FeedMessage.Parts,
        FeedMessage.Frontier {

  /**
   * The policy manager starts a derived query at its home, or repeats that after a loss.
   *
   * @param lineage its sources from the first on, and then itself
   * @param covered the time for which the source has rows to give
   */
  record Derive(
      String name,
      long launch,
      List<QuerySource> lineage,
      Period period,
      Feed source,
      Period covered)
      implements FeedMessage {}

  /**
   * A home asks a feeder for all rows of a time, kept and coming.
   *
   * @param attempt rises whenever the home has missed some, and asks again
   * @param totals whether it reads the rows' totals, or else their values
   */
  record Subscribe(long launch, int attempt, Feed feed, Period period, boolean totals)
      implements FeedMessage {}

  record Unsubscribe(long launch) implements FeedMessage {}

  /**
   * A feeder's rows for a derived query.
   *
   * @param sequence counts the messages of an attempt, so that a lost one shows
   * @param completeUntil each of the feeder's windows that starts earlier has been sent
   * @param cutAt from where rows are lacking because the source was terminated, or never
   */
  record Parts(
      long launch,
      int feeder,
      int attempt,
      long sequence,
      List<SourceRow> rows,
      long completeUntil,
      long cutAt)
      implements FeedMessage {}

  /**
   * The policy manager's word that a launch gets no further group for windows that start earlier.
   * Without it, a coordinator could not tell that it has nothing to send.
   */
  record Frontier(long launch, long plannedUntil, boolean terminated) implements FeedMessage {}
}
