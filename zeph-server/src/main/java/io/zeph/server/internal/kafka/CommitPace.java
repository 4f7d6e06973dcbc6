package io.zeph.server.internal.kafka;

/**
 * Spaces commits so that a stream thread with a backlog still makes progress. After a commit, Kafka
 * Streams takes as little as one record before it looks at timers again, so commits that take
 * longer than their interval would otherwise come one for each record. It uses the system's clock.
 */
final class CommitPace {
  private static final long WORK_PER_COMMIT = 3;
  private static final long LONGEST_WORK_MILLIS = 300;

  /** Committing at every request would leave no time for work. */
  private static final long SPACING_MILLIS = 15;

  /** A live window takes five commits, and should not wait behind a tick's burst of records. */
  static final int FREE_COMMITS = 6;

  private static final long FREE_COMMITS_PERIOD_MILLIS = 2000;

  private long commits;
  private long periodStart;
  private int commitsInPeriod;
  private boolean committing;
  private long committedAt;
  private long workUntil;

  /** How many have been asked for. Each covers all the tasks of the thread. */
  long commits() {
    return commits;
  }

  void onCommit(long now) {
    commits++;
    if (Math.abs(now - periodStart) > FREE_COMMITS_PERIOD_MILLIS) {
      periodStart = now;
      commitsInPeriod = 0;
    }
    committing = ++commitsInPeriod > FREE_COMMITS;
    committedAt = now;
    workUntil = committing ? now + SPACING_MILLIS : now;
  }

  /** A record that was queued before the last commit shows a backlog, and what the commit cost. */
  void onRecord(long queuedAt, long now) {
    if (committing && queuedAt <= committedAt) {
      workUntil =
          Math.max(
              workUntil,
              now + Math.min(LONGEST_WORK_MILLIS, WORK_PER_COMMIT * (now - committedAt)));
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
