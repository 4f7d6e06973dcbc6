package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A window that has a row and can still get another. It is read from the store for each step, so it
 * takes no memory in between. {@link DormantWindows#save} makes a change last.
 */
final class DormantWindow {
  /** Lets a stream's other windows follow, so that one repair serves them all. */
  private static final long SETTLE_MILLIS = 1000;

  /** Late streams are gathered until none has come for one such part of their lateness. */
  private static final int QUIET_DIVISOR = 4;

  private static final long LONGEST_QUIET_MILLIS = Duration.ofHours(1).toMillis();
  private static final int BACKOFF_FACTOR = 4;

  enum Stage {
    /** It was below its floor, and runs again under its plan. */
    UNFIXED,
    /** Its set lacks an answer. */
    FIXED,
    /** Its set has opened or failed, and the other streams wait for a repair. */
    REPAIRABLE,
    REPAIR_REQUESTED,
    /** A repair's round has the window. There is one at a time, so that no stream is in two. */
    IN_REPAIR
  }

  /**
   * @param asking whether the parties may still have to answer under its plan
   * @param awaited how many streams can still arrive
   * @param arrived how many have since the window was last looked at
   * @param firstArrival of those
   * @param gatheredAt when to look at them
   * @param retryAt when to ask again without news
   * @param flushAt when to ask the shards for the last of the late period's news
   * @param unflushed the shards that have not answered that, or null before they are asked
   * @param timer when its entry among the timers is due, which may be too early
   */
  record Stored(
      RoundState round,
      Stage stage,
      boolean asking,
      int awaited,
      int arrived,
      long firstArrival,
      long gatheredAt,
      long retryAt,
      long flushAt,
      @Nullable List<Integer> unflushed,
      long timer) {}

  final LivePlan plan;
  final LateStreams streams;
  final boolean asking;
  RoundState round;
  Stage stage;
  long retryAt;
  long flushAt;
  long timer;
  private final TimeLimits timing;
  private int awaited;
  private int arrived;
  private long firstArrival;
  private long gatheredAt;
  private @Nullable List<Integer> unflushed;

  DormantWindow(LivePlan plan, Stored stored, LateStreams streams, TimeLimits timing) {
    this.plan = plan;
    this.streams = streams;
    this.timing = timing;
    round = stored.round();
    stage = stored.stage();
    asking = stored.asking();
    awaited = stored.awaited();
    arrived = stored.arrived();
    firstArrival = stored.firstArrival();
    gatheredAt = stored.gatheredAt();
    retryAt = stored.retryAt();
    flushAt = stored.flushAt();
    unflushed = stored.unflushed();
    timer = stored.timer();
  }

  static DormantWindow of(
      LivePlan plan, RoundState round, LateStreams streams, Stage stage, TimeLimits timing) {
    boolean asking =
        stage != Stage.REPAIRABLE || streams.any(each -> each == LateStreams.State.UNANSWERED);
    long never = Machine.NEVER;
    long end = round.terms().retryUntil(plan);
    return new DormantWindow(
        plan,
        new Stored(round, stage, asking, 0, 0, never, never, never, end, null, never),
        streams,
        timing);
  }

  Stored stored() {
    return new Stored(
        round,
        stage,
        asking,
        awaited,
        arrived,
        firstArrival,
        gatheredAt,
        retryAt,
        flushAt,
        unflushed,
        timer);
  }

  Window window() {
    return round.window();
  }

  /** Begins to wait in a stage, for the streams as they now are. */
  void enter(Stage next, long now) {
    stage = next;
    awaited = (int) streams.all(LateStreams.State::isAwaited).count();
    arrived = 0;
    firstArrival = Machine.NEVER;
    gatheredAt = Machine.NEVER;
    boolean asksAgain =
        next == Stage.FIXED || streams.any(each -> each == LateStreams.State.POSTPONED);
    long wait = Math.max(timing.readyTimeout().toMillis(), (BACKOFF_FACTOR - 1) * lateness(now));
    retryAt = asksAgain ? now + wait : Machine.NEVER;
  }

  /** Takes news of a stream. */
  void note(int member, LateStreams.State news, long now) {
    LateStreams.State before = streams.get(member);
    if (before.isFinal() || before == news) {
      return;
    }
    streams.set(member, news);
    awaited += (news.isAwaited() ? 1 : 0) - (before.isAwaited() ? 1 : 0);
    if (news == LateStreams.State.POSTPONED) {
      retryAt = Math.min(retryAt, now + timing.readyTimeout().toMillis());
    } else if (news == LateStreams.State.ARRIVED) {
      arrived++;
      gather(now);
    }
  }

  /**
   * Puts off the next run while more streams are likely to come. Each revision needs a floor of its
   * own, so one made too soon would strand the last few. Its wait grows with the lateness, which
   * keeps the number of revisions small however slowly devices trickle in.
   */
  void gather(long now) {
    firstArrival = Math.min(firstArrival, now);
    long quiet = Math.max(plan.query().graceMillis(), timing.readyTimeout().toMillis());
    long most = timing.backlogTimeout().toMillis();
    if (plan.query().emitChanges()) {
      quiet = Math.max(quiet, Math.min(lateness(now) / QUIET_DIVISOR, LONGEST_QUIET_MILLIS));
      // A trickle that is more than half through is left to run out.
      most = awaited < arrived ? plan.plan().lateMillis() : Math.max(most, lateness(firstArrival));
    }
    long settle = stage == Stage.UNFIXED ? 0 : SETTLE_MILLIS;
    gatheredAt = awaited == 0 ? now + settle : Math.min(now + quiet, firstArrival + most);
  }

  void putOff(long until) {
    gatheredAt = until;
    retryAt = retryAt == Machine.NEVER ? retryAt : until;
    flushAt = hasExpired() ? until : flushAt;
  }

  /** Whether a stream has arrived since the stage began. */
  boolean hasNews() {
    return firstArrival != Machine.NEVER;
  }

  void startFlush(long againAt) {
    unflushed = unflushed == null ? List.copyOf(plan.shards()) : unflushed;
    flushAt = againAt;
  }

  List<Integer> unflushedShards() {
    return Objects.requireNonNull(unflushed);
  }

  void onFlushed(int shard, long now) {
    if (unflushed != null && unflushed.contains(shard)) {
      unflushed = unflushed.stream().filter(each -> each != shard).toList();
      flushAt = unflushed.isEmpty() ? now : flushAt;
    }
  }

  /** Whether the late period is over, and all that came in it is known. */
  boolean hasExpired() {
    return unflushed != null && unflushed.isEmpty();
  }

  long dueAt() {
    return switch (stage) {
      case UNFIXED, REPAIRABLE -> Math.min(gatheredAt, Math.min(retryAt, flushAt));
      case FIXED -> Math.min(retryAt, flushAt);
      case REPAIR_REQUESTED -> retryAt;
      case IN_REPAIR -> Machine.NEVER;
    };
  }

  private long lateness(long now) {
    return Math.max(0, now - round.terms().lateFrom());
  }
}
