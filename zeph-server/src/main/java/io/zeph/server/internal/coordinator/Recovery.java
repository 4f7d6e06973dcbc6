package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.schema.Protocol;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Takes late news for dormant windows, and runs them again when that is worth it. */
final class Recovery {
  private static final int WINDOWS_PER_STEP = 64;

  /** A flush is sent again after this time, in case it was lost. */
  private static final long FLUSH_SPACING_MILLIS = 60_000;

  /** The streams to run with: after news, after a wait without any, and as the last chance. */
  private static final Predicate<LateStreams.State> ARRIVED =
      each -> each == LateStreams.State.ARRIVED;

  private static final Predicate<LateStreams.State> WORTH_RETRYING =
      ARRIVED.or(each -> each == LateStreams.State.POSTPONED);
  private static final Predicate<LateStreams.State> COMPLETE =
      WORTH_RETRYING.or(each -> each == LateStreams.State.UNANSWERED);

  private final CoordinatorContext context;
  private final GroupRuns runs;
  private final DormantWindows dormant;
  private final Outcomes outcomes;
  private final Repairs repairs;

  Recovery(
      CoordinatorContext context,
      GroupRuns runs,
      DormantWindows dormant,
      Outcomes outcomes,
      Repairs repairs) {
    this.context = context;
    this.runs = runs;
    this.dormant = dormant;
    this.outcomes = outcomes;
    this.repairs = repairs;
  }

  void onLateRecords(Bytes plan, long windowStart, int member, LateStreams.State news, long now) {
    dormant.find(plan, windowStart).ifPresent(window -> note(window, List.of(member), news, now));
  }

  /** Ends the late period of a superseded plan's windows now. */
  void expire(LivePlan plan, long untilMillis, long now) {
    dormant.forEach(
        plan.route(),
        new Period(plan.plan().fromMillis(), untilMillis),
        window -> {
          window.flushAt = Math.min(window.flushAt, now);
          dormant.save(window);
        });
  }

  void onReady(ReadyBatch answers, long now) {
    dormant
        .find(answers.plan(), answers.windowStart())
        .filter(
            window ->
                window.round.terms().attempt() == answers.attempt() && !answers.members().isEmpty())
        .ifPresent(window -> onReady(window, answers, now));
  }

  /**
   * Takes some members' tokens that were spent before any set, and returns whether a later run can
   * use any.
   */
  boolean onToken(Bytes plan, long windowStart, List<Integer> members, long now) {
    DormantWindow window = dormant.find(plan, windowStart).orElse(null);
    if (window == null) {
      return false;
    }
    boolean usable =
        window.stage == DormantWindow.Stage.UNFIXED
            && members.stream().anyMatch(member -> !window.streams.get(member).isFinal());
    runs.of(window.plan).deadlines().onLateAnswer();
    note(window, members, usable ? LateStreams.State.ARRIVED : LateStreams.State.OUT, now);
    return usable;
  }

  void onFlushed(ToCoordinator.Flushed flushed, long now) {
    dormant
        .find(flushed.plan(), flushed.windowStart())
        .ifPresent(
            window -> {
              window.onFlushed(flushed.shard(), now);
              dormant.save(window);
            });
  }

  /** Opens a dormant window again if its set is fixed, so that it can take an answer. */
  void wakeFixed(Bytes plan, long windowStart, long now) {
    dormant
        .find(plan, windowStart)
        .filter(window -> window.stage == DormantWindow.Stage.FIXED)
        .ifPresent(window -> wake(window, now));
  }

  void retry(long launch, Period period, long now) {
    dormant.forEach(launch, period, window -> hurry(window, now));
    Set<String> begun = new HashSet<>();
    for (Gaps.Gap gap : context.gaps.ofLaunch(launch)) {
      if (!begun.contains(gap.route()) && repairs.retry(gap, period)) {
        begun.add(gap.route());
      }
    }
  }

  /** Ends all that a launch has here, except fixed sets, which owners have paid for. */
  void cancel(long launch, long now) {
    dormant.forEach(
        launch,
        new Period(0, Long.MAX_VALUE),
        window -> {
          switch (window.stage) {
            case UNFIXED -> outcomes.giveUp(window, now);
            case REPAIRABLE, REPAIR_REQUESTED -> outcomes.close(window);
            case FIXED -> {
              window.flushAt = Math.min(window.flushAt, Math.max(now, retryUntil(window)));
              dormant.save(window);
            }
            case IN_REPAIR -> {}
          }
        });
    context.gaps.ofLaunch(launch).forEach(context.gaps::delete);
  }

  void tick(long now) {
    dormant.takeDue(now, WINDOWS_PER_STEP, window -> onTimer(window, now));
  }

  long dueAt() {
    return dormant.dueAt();
  }

  private void onReady(DormantWindow window, ReadyBatch ready, long now) {
    LateStreams.State news = Round.newsOf(ready.refusal(), ready.deferred());
    runs.of(window.plan).deadlines().onLateAnswer();
    if (window.stage == DormantWindow.Stage.FIXED && news != LateStreams.State.ARRIVED) {
      // If the stream is in the set, its token will never come.
      Round round = wake(window, now);
      runs.of(window.plan).apply(round, now, woken -> woken.onReady(ready, now));
    } else {
      note(window, ready.members(), news, now);
    }
  }

  private void note(DormantWindow window, List<Integer> members, LateStreams.State news, long now) {
    if (!window.hasExpired() || news.isFinal()) {
      members.forEach(member -> window.note(member, news, now));
      dormant.save(window);
    }
  }

  private void onTimer(DormantWindow window, long now) {
    if (window.dueAt() > now) {
      dormant.save(window);
    } else if (window.stage == DormantWindow.Stage.REPAIR_REQUESTED) {
      window.stage = DormantWindow.Stage.REPAIRABLE;
      look(window, now);
    } else if (window.flushAt <= now && !window.hasExpired()) {
      flush(window, now);
    } else {
      look(window, now);
    }
  }

  private void flush(DormantWindow window, long now) {
    window.startFlush(now + FLUSH_SPACING_MILLIS);
    ToShard.Flush barrier =
        new ToShard.Flush(window.plan.route(), window.plan.id(), window.window().start());
    context.outbox().toShards(window.unflushedShards(), barrier);
    dormant.save(window);
  }

  /** Does what the streams that have come, or the end of the late period, call for. */
  private void look(DormantWindow window, long now) {
    boolean last = window.hasExpired();
    Predicate<LateStreams.State> wanted =
        last ? COMPLETE : window.retryAt <= now ? WORTH_RETRYING : ARRIVED;
    if (window.stage == DormantWindow.Stage.FIXED) {
      remindOrFail(window, now);
    } else if (window.stage == DormantWindow.Stage.REPAIRABLE) {
      if (!repairs.request(window, wanted, now)) {
        waitOrEnd(window, () -> outcomes.close(window), now);
      }
    } else if (window.plan.hasEnough(member -> wanted.test(window.streams.get(member)))) {
      rerun(window, now);
    } else {
      waitOrEnd(window, () -> outcomes.giveUp(window, now), now);
    }
  }

  private void waitOrEnd(DormantWindow window, Runnable end, long now) {
    if (window.hasExpired()) {
      end.run();
    } else {
      window.enter(window.stage, now);
      dormant.save(window);
    }
  }

  /** A RETRY's part in a dormant window. */
  private void hurry(DormantWindow window, long now) {
    Protocol protocol = window.plan.plan().protocol();
    switch (window.stage) {
      case UNFIXED -> {
        if (protocol.allowsRepairs() && !context.protocolOf(window.plan).spendsBeforeFixing()) {
          outcomes.giveUp(window, now);
        } else {
          rerun(window, now);
        }
      }
      case FIXED -> remindOrFail(window, now);
      case REPAIRABLE -> repairs.request(window, COMPLETE, now);
      case REPAIR_REQUESTED, IN_REPAIR -> {}
    }
  }

  private void rerun(DormantWindow window, long now) {
    GroupRun run = runs.of(window.plan);
    long turn = run.turnToRerun(window.plan, now);
    if (turn > now) {
      window.putOff(turn);
      dormant.save(window);
      return;
    }
    window.streams.delete();
    RoundTerms terms = window.round.terms().again(window.hasExpired());
    Round round = run.round(window.plan, RoundState.of(window.plan, window.window(), true, terms));
    round.sweep(now);
    run.track(round, now);
    dormant.remove(window);
  }

  private void remindOrFail(DormantWindow window, long now) {
    GroupRun run = runs.of(window.plan);
    if (window.hasExpired()) {
      run.apply(wake(window, now), now, round -> round.fail(Withheld.TOKEN_MISSING));
    } else {
      run.round(window.plan, window.round).protocol().remind();
      window.enter(DormantWindow.Stage.FIXED, now);
      dormant.save(window);
    }
  }

  private Round wake(DormantWindow window, long now) {
    GroupRun run = runs.of(window.plan);
    Round round = run.round(window.plan, window.round);
    round.wake(now);
    run.track(round, now);
    dormant.remove(window);
    return round;
  }

  private static long retryUntil(DormantWindow window) {
    return window.round.terms().retryUntil(window.plan);
  }
}
