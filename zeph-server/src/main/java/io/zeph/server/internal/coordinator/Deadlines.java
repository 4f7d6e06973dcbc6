package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.TimeLimits;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * When the windows of one {@link GroupRun} stop waiting. Phases and their starts are stored. Signs
 * of progress are kept in memory only, so a restart gives the other parties their time anew.
 */
final class Deadlines {
  /**
   * A window waits longer if absent controllers hold over one in so many of its complete streams.
   */
  private static final int ABSENT_SHARE = 10;

  /** A step that comes this late shows that the process was not running. */
  private static final long STALL_MILLIS = 60_000;

  private final TimeLimits timing;
  private long catchingUpSince = Machine.NEVER;
  private long lastAdvance;
  private long lastFix;
  private long lastRerunAnswer;
  private final NavigableMap<Long, Long> lastAnswerByWindow = new TreeMap<>();
  private long startedAt;
  private long uploadsUntil;

  /** The streams whose controllers a window has waited for in vain, until one of them is heard. */
  private int givenUp;

  /** Windows whose barrier took so long that the wait before it may not have been real. */
  private final Set<Long> rearmed = new HashSet<>();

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

  void onLateRecords(long now) {
    uploadsUntil = now + timing.readyTimeout().toMillis();
  }

  boolean seesUploads(long now) {
    return now < uploadsUntil;
  }

  void onLateAnswer() {
    givenUp = 0;
  }

  void onStep(long dueAt, long now) {
    if (now - dueAt > STALL_MILLIS) {
      startedAt = now;
    }
  }

  /**
   * Whether a barrier that has come back ends its window's wait. A slow one shows that the
   * transformer is behind, and that its questions may have only just left.
   */
  boolean isReliable(Round round, long sentAt, long now) {
    if (now - sentAt <= timing.readyTimeout().toMillis() || !rearmed.add(round.window().start())) {
      return true;
    }
    onAnswer(round, now);
    return false;
  }

  void onTimeOut(Round round) {
    if (round.state().phase() == Round.Phase.AWAITING_READY && lacksMuch(round, 0)) {
      givenUp = round.absentStreams();
    }
  }

  void onEnd(long windowStart) {
    rearmed.remove(windowStart);
  }

  /** Controllers work in window order, so an answer for one window is progress for later ones. */
  void onAnswer(Round round, long now) {
    // Reruns can go on for hours, and must not keep live windows waiting.
    if (round.attempt() > 0) {
      lastRerunAnswer = now;
      return;
    }
    long windowStart = round.window().start();
    lastAnswerByWindow.tailMap(windowStart, false).clear();
    lastAnswerByWindow.put(windowStart, now);
  }

  void onFix(Round round, long now, long firstUnfixedStart) {
    givenUp = Math.min(givenUp, round.absentStreams());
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
    RoundState state = round.state();
    if (!round.canTimeOut()) {
      return Machine.NEVER;
    }
    if (state.phase() == Round.Phase.AWAITING_TOKENS) {
      Duration timeout =
          state.wasDormant() ? timing.readyTimeout() : round.protocol().answerTimeout();
      return Math.max(state.since(), startedAt) + timeout.toMillis();
    }
    long grace = round.plan().query().graceMillis();
    if (state.phase() == Round.Phase.COLLECTING) {
      return state.past() ? ofBacklog(grace) : state.window().end() + grace;
    }
    long answers = ofAnswers(round, earlierRoundIsUnfixed);
    if (!lacksMuch(round, 0)) {
      return answers;
    }
    // Only a few past windows are open at a time. If each waited anew for the same controllers,
    // the query would never catch up.
    boolean waited = (state.past() || state.sweptTwice()) && !lacksMuch(round, givenUp);
    long from = waited ? state.window().end() + grace : Math.max(state.since(), startedAt);
    return Math.max(answers, from + timing.controllerTimeout().toMillis());
  }

  /** Whether a step has brought the absent streams down to a share that is not waited for long. */
  static boolean endsLongWait(Round round, int absentBefore) {
    MemberFlags flags = round.flags();
    return round.state().phase() == Round.Phase.AWAITING_READY
        && flags.absent() < absentBefore
        && (long) absentBefore * ABSENT_SHARE > flags.complete()
        && !lacksMuch(round, 0);
  }

  private static boolean lacksMuch(Round round, int besides) {
    return (long) (round.absentStreams() - besides) * ABSENT_SHARE > round.flags().complete();
  }

  private long ofAnswers(Round round, boolean earlierRoundIsUnfixed) {
    RoundState state = round.state();
    long progress = Math.max(state.since(), startedAt);
    // Answers that keep trickling in extend the wait, but not without end.
    long latest =
        progress
            + timing.controllerTimeout().toMillis()
            + Math.max(timing.tokenTimeout().toMillis(), timing.readyTimeout().toMillis());
    Map.Entry<Long, Long> answer = lastAnswerByWindow.floorEntry(state.window().start());
    if (answer != null) {
      progress = Math.max(progress, answer.getValue());
    }
    if (round.attempt() > 0) {
      progress = Math.max(progress, lastRerunAnswer);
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
