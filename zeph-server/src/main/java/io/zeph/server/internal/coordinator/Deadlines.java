package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.TimeLimits;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * When the windows of one {@link GroupRun} stop waiting. Phases and their starts are stored. Signs
 * of progress are kept in memory only, so a restart gives the other parties their time anew.
 */
final class Deadlines {
  private final TimeLimits timing;
  private long catchingUpSince = Machine.NEVER;
  private long lastAdvance;
  private long lastFix;
  private final NavigableMap<Long, Long> lastAnswerByWindow = new TreeMap<>();
  private final long startedAt;

  Deadlines(TimeLimits timing, long now) {
    this.timing = timing;
    this.startedAt = now;
  }

  void onOpen(boolean past, long now) {
    if (past && catchingUpSince == Machine.NEVER) {
      catchingUpSince = now;
    }
  }

  void onCaughtUp() {
    catchingUpSince = Machine.NEVER;
  }

  void onAdvance(long now) {
    lastAdvance = now;
  }

  /** Controllers work in window order, so an answer for one window is progress for later ones. */
  void onAnswer(long windowStart, long now) {
    lastAnswerByWindow.tailMap(windowStart, false).clear();
    lastAnswerByWindow.put(windowStart, now);
  }

  void onFix(Round round, long now, long firstUnfixedStart) {
    // Otherwise a controller that defers and never answers would delay each window anew.
    if (!round.waitsOnReservations()) {
      lastFix = now;
    }

    Long needed = lastAnswerByWindow.floorKey(firstUnfixedStart);
    if (needed != null) {
      lastAnswerByWindow.headMap(needed, false).clear();
    }
  }

  long of(Round round, boolean earlierRoundIsUnfixed) {
    Round.RoundState state = round.state();
    if (!round.canTimeOut()) {
      return Machine.NEVER;
    }
    if (state.phase() == Round.Phase.AWAITING_TOKENS) {
      Duration timeout = round.protocol().answerTimeout();
      return Math.max(
          state.since() + timeout.toMillis(), startedAt + timing.readyTimeout().toMillis());
    }
    if (state.phase() == Round.Phase.COLLECTING) {
      long grace = round.plan().query().graceMillis();
      return state.past() ? ofBacklog(grace) : state.window().end() + grace;
    }
    long progress = Math.max(state.since(), startedAt);
    // Answers that keep trickling in extend the wait, but not without end.
    long latest =
        progress + Math.max(timing.tokenTimeout().toMillis(), timing.readyTimeout().toMillis());
    Map.Entry<Long, Long> answer = lastAnswerByWindow.floorEntry(state.window().start());
    if (answer != null) {
      progress = Math.max(progress, answer.getValue());
    }
    if (round.waitsOnReservations()) {
      if (earlierRoundIsUnfixed) {
        return latest;
      }
      progress = Math.max(progress, lastFix);
    }
    return Math.min(latest, progress + timing.readyTimeout().toMillis());
  }

  /**
   * Past windows close together, once no old record has come for one grace period. If each waited
   * by itself, one silent device would delay them all in turn.
   */
  private long ofBacklog(long grace) {
    long since = catchingUpSince == Machine.NEVER ? startedAt : catchingUpSince;
    return Math.min(
        Math.max(since, lastAdvance) + grace,
        since + Math.max(grace, timing.backlogTimeout().toMillis()));
  }
}
