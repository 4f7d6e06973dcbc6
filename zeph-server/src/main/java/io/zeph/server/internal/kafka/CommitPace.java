package io.zeph.server.internal.kafka;

/**
 * Spaces commits so that a stream thread with a backlog still makes progress. After a commit, Kafka
 * Streams takes as little as one record before it looks at timers again, so commits that take
 * longer than their interval would otherwise come one for each record. It uses the system's clock.
 */
final class CommitPace {
  private static final long WORK_PER_COMMIT = 3;
  private static final long LONGEST_WORK_MILLIS = 300;

  /** A live window takes three commits, and should not wait behind a tick's burst of records. */
  private static final int FREE_COMMITS = 3;

  private static final long FREE_COMMITS_PERIOD_MILLIS = 2000;

  private long periodStart;
  private int commitsInPeriod;
  private boolean committing;
  private long committedAt;
  private long workUntil;

  void onCommit(long now) {
    if (Math.abs(now - periodStart) > FREE_COMMITS_PERIOD_MILLIS) {
      periodStart = now;
      commitsInPeriod = 0;
    }
    committing = ++commitsInPeriod > FREE_COMMITS;
    committedAt = now;
  }

  /** A record that was queued before the last commit shows a backlog, and what the commit cost. */
  void onRecord(long queuedAt, long now) {
    if (committing && queuedAt <= committedAt) {
      workUntil = now + Math.min(LONGEST_WORK_MILLIS, WORK_PER_COMMIT * (now - committedAt));
    }
    committing = false;
  }

  /** How long the next commit should wait. */
  long delay(long now) {
    long rest = workUntil - now;
    // More than that is left only if the clock has stepped back.
    return rest > LONGEST_WORK_MILLIS ? 0 : Math.max(0, rest);
  }
}
