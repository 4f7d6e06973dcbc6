package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Asks the policy manager for repairs, and decides which windows a repair's plan may run. */
final class Repairs {
  /** Keeps a request within a message. The other streams follow in the next revision. */
  private static final int MAX_ID_BYTES = 500_000;

  /** Bounds the work of finding the windows that one repair can serve. */
  private static final int MAX_STREAM_WINDOWS = 1_000_000;

  private static final int MAX_WINDOWS = 512;

  private final CoordinatorContext context;
  private final DormantWindows dormant;
  private final Outcomes outcomes;

  Repairs(CoordinatorContext context, DormantWindows dormant, Outcomes outcomes) {
    this.context = context;
    this.dormant = dormant;
    this.outcomes = outcomes;
  }

  /**
   * Asks for a repair of some of a window's streams, and of each adjacent window that lacks the
   * same ones. Returns false if there is none.
   */
  boolean request(DormantWindow first, Predicate<LateStreams.State> wanted, long now) {
    List<String> streams = streamsOf(first, wanted);
    if (streams.isEmpty()) {
      return false;
    }
    Deque<DormantWindow> windows = new ArrayDeque<>(List.of(first));
    Predicate<DormantWindow> alike =
        each ->
            each.stage == DormantWindow.Stage.REPAIRABLE
                && each.hasExpired() == first.hasExpired()
                && streamsOf(each, wanted).equals(streams);
    neighbours(first, window -> window.start() - 1, alike).forEach(windows::addFirst);
    neighbours(first, Window::end, alike).forEach(windows::addLast);
    for (DormantWindow window : windows) {
      window.enter(DormantWindow.Stage.REPAIR_REQUESTED, now);
      window.retryAt = now + context.service().timing().backlogTimeout().toMillis();
      dormant.save(window);
    }
    Period period =
        new Period(windows.getFirst().window().start(), windows.getLast().window().end());
    ask(new Repair(first.plan.route(), period, null), fitting(streams));
    return true;
  }

  /** Asks for the first gap of a group in a RETRY's time. The next follows when that has run. */
  void retry(String route, Period period) {
    context.gaps.firstAfter(route, period.fromMillis()).ifPresent(gap -> retry(gap, period));
  }

  /** Returns false if the gap lies outside the period. */
  boolean retry(Gaps.Gap gap, Period period) {
    Period shared = gap.period().within(period);
    if (!shared.isEmpty()) {
      ask(
          new Repair(gap.route(), shared, period.untilMillis()),
          gap.stream().isEmpty() ? List.of() : List.of(gap.stream()));
    }
    return !shared.isEmpty();
  }

  /** A repair has run all its windows, or has been declined. */
  void onEnd(Repair repair) {
    Long retryEnd = repair.retryEnd();
    if (retryEnd != null) {
      retry(repair.route(), new Period(repair.period().untilMillis(), retryEnd));
    }
  }

  void onDeclined(Repair repair, long now) {
    onEnd(repair);
    if (!repair.isRetry()) {
      dormant.forEach(repair.route(), repair.period(), window -> decline(window, now));
    }
  }

  /**
   * The terms on which a repair runs a window, or empty if it must not. Whatever the window was
   * waiting in is the repair's from now on, so no other run can fix a set beside it.
   */
  Optional<RoundTerms> take(Repair repair, LivePlan plan, Window window, long now) {
    if (repair.isRetry()) {
      return context
          .gaps
          .take(repair.route(), window)
          .map(gap -> RoundTerms.first(window, now, gap.rows()));
    }
    DormantWindow whole = dormant.findRepairable(repair.route(), window.start()).orElse(null);
    if (whole == null) {
      return Optional.empty();
    }
    if (!whole.window().equals(window)) {
      // Newer time-zone data have moved its end, and a row's parts must have the same borders.
      decline(whole, now);
      return Optional.empty();
    }
    Set<String> roster =
        plan.members().stream().map(PlanMember::stream).collect(Collectors.toSet());
    int[] members =
        whole
            .streams
            .all(each -> !each.isFinal())
            .filter(member -> roster.contains(whole.plan.member(member).stream()))
            .toArray();
    if (members.length < roster.size()) {
      // The plan is out of date: it has a stream that an earlier set had, or that is out.
      whole.enter(DormantWindow.Stage.REPAIRABLE, now);
      whole.gather(now);
      dormant.save(whole);
      return Optional.empty();
    }
    Arrays.stream(members)
        .forEach(member -> whole.streams.set(member, LateStreams.State.IN_REPAIR));
    whole.enter(DormantWindow.Stage.IN_REPAIR, now);
    dormant.save(whole);
    return Optional.of(whole.round.terms().forPartOf(whole.plan.id(), whole.hasExpired()));
  }

  /** The windows on one side of a window, for as long as they are like it. */
  private List<DormantWindow> neighbours(
      DormantWindow first, ToLongFunction<Window> timeBeside, Predicate<DormantWindow> alike) {
    int most = Math.min(MAX_WINDOWS, MAX_STREAM_WINDOWS / first.plan.members().size());
    List<DormantWindow> found = new ArrayList<>();
    Window last = first.window();
    while (found.size() < most) {
      last = first.plan.disclosure().windows().at(timeBeside.applyAsLong(last));
      Optional<DormantWindow> next =
          last.start() < 0
              ? Optional.empty()
              : dormant.findRepairable(first.plan.route(), last.start()).filter(alike);
      if (next.isEmpty()) {
        break;
      }
      found.add(next.get());
    }
    return found;
  }

  private void decline(DormantWindow window, long now) {
    if (window.stage != DormantWindow.Stage.REPAIR_REQUESTED) {
      return;
    }
    if (window.hasExpired()) {
      outcomes.close(window);
      return;
    }
    boolean hasNews = window.hasNews();
    window.enter(DormantWindow.Stage.REPAIRABLE, now);
    if (hasNews) {
      window.gather(now);
    }
    dormant.save(window);
  }

  private void ask(Repair repair, List<String> streams) {
    context.outbox().toManager(new Command.PlanRepair(repair, streams));
    context.outbox().requestCommit();
  }

  private static List<String> streamsOf(DormantWindow window, Predicate<LateStreams.State> wanted) {
    return window
        .streams
        .all(wanted)
        .mapToObj(member -> window.plan.member(member).stream())
        .sorted()
        .toList();
  }

  /** Halves the streams until they fit, so that the rest are not too few for a floor. */
  private static List<String> fitting(List<String> streams) {
    long bytes = streams.stream().mapToLong(id -> Bytes.utf8(id).length() + 3L).sum();
    return bytes <= MAX_ID_BYTES ? streams : fitting(streams.subList(0, streams.size() / 2));
  }
}
