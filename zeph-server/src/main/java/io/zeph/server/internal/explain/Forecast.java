package io.zeph.server.internal.explain;

import io.zeph.server.internal.explain.Shortfalls.Shortfall;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Conflict;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planning;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Budget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which windows of an admitted query will be withheld, and why, if all devices send. */
final class Forecast {
  private static final int LINES_OF_A_KIND = 5;

  /** Owners who have the same budget and the same queries on it fare alike. */
  private record Account(String attribute, Budget budget, List<Spender> others, long start) {}

  /** Streams with the same attributes lose the same time to an earlier query. */
  private record Overlap(Spender other, SortedSet<String> attributes) {}

  private record Cause(Gap.Kind kind, String words) {}

  /** From the first gap of a cause to the last, over all streams. */
  private record Extent(Window time, int streams) {
    Extent with(Window more, int added) {
      return new Extent(
          new Window(Math.min(time.start(), more.start()), Math.max(time.end(), more.end())),
          streams + added);
    }
  }

  private record Loss(Window time, Withheld reason, boolean certain) {}

  private final Spender own;
  private final Window time;
  private final Planning planning;
  private final EarlierQueries earlier;
  private final ConsentGaps consent;
  private final WorkLimit work;
  private final long now;

  private final Map<Account, BudgetForecast> budgets = new LinkedHashMap<>();
  private final Map<Account, Integer> payingStreams = new HashMap<>();
  private final Map<Overlap, List<Gap>> spentGaps = new HashMap<>();
  private final Map<Cause, Extent> causes = new LinkedHashMap<>();
  private final Map<Loss, List<Group>> losses = new LinkedHashMap<>();
  private int groupsWithoutRows;

  Forecast(
      Spender own,
      Planning planning,
      EarlierQueries earlier,
      ConsentGaps consent,
      WorkLimit work,
      long now) {
    this.work = work;
    this.own = own;
    this.time = own.time.get(0);
    this.planning = planning;
    this.earlier = earlier;
    this.consent = consent;
    this.now = now;
    planning.groups().forEach(this::follow);
  }

  LaunchOutcome outcome() {
    if (groupsWithoutRows == planning.groups().size()) {
      return LaunchOutcome.WITHHELD;
    }
    if (losses.keySet().stream().anyMatch(Loss::certain)) {
      return LaunchOutcome.PARTLY_WITHHELD;
    }
    return losses.isEmpty() ? LaunchOutcome.RELEASED : LaunchOutcome.UNCERTAIN;
  }

  /** The greatest epsilon for which every budget would last, in millionths. */
  long lastingMicros() {
    return budgets.values().stream()
        .mapToLong(BudgetForecast::lastingMicros)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Pairs of a property and its value. */
  List<List<String>> lines() {
    List<List<String>> lines = new ArrayList<>();
    addFew(lines, "withheld", describeLosses(true));
    addFew(lines, "may be withheld", describeLosses(false));
    for (Gap.Kind kind : Gap.Kind.values()) {
      addFew(lines, kind.property, kind == Gap.Kind.BUDGET ? describeBudgets() : describe(kind));
    }
    if (own.windows().at(time.start()).end() <= now) {
      lines.add(
          List.of(
              Gap.Kind.UNKNOWN.property,
              "whether enough devices have sent readings for the windows that are past"));
    }
    if (!earlier.assumed().isEmpty()) {
      lines.add(
          List.of(
              Gap.Kind.UNKNOWN.property,
              ("only controllers know what each stream has spent. This counts what %s may have"
                      + " released with today's streams and policies")
                  .formatted(few(List.copyOf(earlier.assumed())))));
    }
    return lines;
  }

  private void follow(Group group) {
    List<Loss> found = new ArrayList<>();
    if (group.roster().isEmpty()) {
      found.add(new Loss(time, group.emptyReason(), true));
    } else {
      for (Shortfall each : Shortfalls.of(group, this::gapsOf, work)) {
        found.add(new Loss(each.time(), each.kind().reason, each.kind().isCertain()));
      }
    }
    long change = rosterChange(group);
    List<Window> lost = new ArrayList<>();
    for (Loss loss : found) {
      long certainUntil = loss.certain() ? change : 0;
      Spans.common(loss.time(), new Window(0, certainUntil))
          .ifPresent(
              before -> {
                lose(group, new Loss(before, loss.reason(), true));
                lost.add(before);
              });
      Spans.common(loss.time(), new Window(certainUntil, Spans.NEVER))
          .ifPresent(after -> lose(group, new Loss(after, loss.reason(), false)));
    }
    groupsWithoutRows += Spans.without(time, lost).isEmpty() ? 1 : 0;
  }

  /**
   * The first window in which more streams may join a group: a policy begins, metadata changes, or
   * a query that holds some streams ends.
   */
  private long rosterChange(Group group) {
    long first = planning.regroupings().getOrDefault(group.identity(), Spans.NEVER);
    first = Math.min(first, planning.nextValidityStart());
    for (Conflict conflict : planning.conflicts()) {
      first = Math.min(first, conflict.holder().untilMillis());
    }
    return first >= time.end() ? Spans.NEVER : own.windows().at(first).start();
  }

  private void lose(Group group, Loss loss) {
    losses.computeIfAbsent(loss, unused -> new ArrayList<>()).add(group);
  }

  private List<Gap> gapsOf(Candidate member) {
    List<Gap> gaps = new ArrayList<>(consent.of(member));
    earlier.ofStream(member).forEach(other -> gaps.addAll(spentBy(other, member)));
    Cause previous = null;
    for (Gap gap : gaps) {
      Cause cause = new Cause(gap.kind(), gap.cause());
      Extent known = causes.getOrDefault(cause, new Extent(gap.time(), 0));
      causes.put(cause, known.with(gap.time(), cause.equals(previous) ? 0 : 1));
      previous = cause;
    }
    // A window that is refused for another reason costs nothing.
    long start = member.demands().budgets().isEmpty() ? time.start() : firstFree(gaps);
    member
        .demands()
        .budgets()
        .forEach((attribute, budget) -> gaps.addAll(unpaid(member, attribute, budget, start)));
    work.spend(gaps.size());
    return gaps;
  }

  private long firstFree(List<Gap> gaps) {
    List<Window> holes =
        gaps.stream()
            .filter(gap -> gap.kind().isCertain())
            .map(Gap::time)
            .sorted(Comparator.comparingLong(Window::start))
            .toList();
    return Spans.without(time, holes).stream().findFirst().orElse(time).start();
  }

  private List<Gap> spentBy(Spender other, Candidate member) {
    SortedSet<String> attributes = new TreeSet<>(member.exclusive());
    if (!other.query.disclosure().noisy()) {
      // Time that was released exactly cannot be charged to a budget afterwards.
      attributes.addAll(member.demands().budgets().keySet());
    }
    attributes.retainAll(other.query.outputMap().sources());
    if (isOwnBesideNoisy(own, other) || isOwnBesideNoisy(other, own)) {
      attributes.removeAll(member.demands().twoOptions());
    }
    return attributes.isEmpty()
        ? List.of()
        : spentGaps.computeIfAbsent(new Overlap(other, attributes), this::spentIn);
  }

  private static boolean isOwnBesideNoisy(Spender alone, Spender noisy) {
    return alone.query.disclosure().scope() == Disclosure.Scope.STREAM
        && noisy.query.disclosure().noisy();
  }

  private List<Gap> spentIn(Overlap overlap) {
    Spender other = overlap.other();
    String what = String.join(" and ", overlap.attributes());
    String code = Refusal.INTERVAL_SPENT.code();
    String spent =
        "%s has released %s, and each stretch of time is released once (%s). Use its rows, or start later"
            .formatted(other.launch.name(), what, code);
    String perhaps =
        "%s may have spent this time of %s (%s)".formatted(other.launch.name(), what, code);
    return Stream.concat(
            gaps(other.certain, Gap.Kind.SPENT, spent),
            gaps(other.doubtful, Gap.Kind.PERHAPS_SPENT, perhaps))
        .toList();
  }

  private Stream<Gap> gaps(List<Window> spans, Gap.Kind kind, String cause) {
    return spans.stream()
        .flatMap(span -> Spans.touched(own.windows(), time, span).stream())
        .map(windows -> new Gap(windows, kind, cause));
  }

  private List<Gap> unpaid(Candidate member, String attribute, Budget budget, long start) {
    List<Spender> others =
        earlier.chargingOwnerOf(member).stream()
            .filter(other -> other.query.outputMap().sources().contains(attribute))
            .toList();
    Account account = new Account(attribute, budget, others, start);
    payingStreams.merge(account, 1, Integer::sum);
    return budgets
        .computeIfAbsent(
            account,
            unused -> {
              Spender paying =
                  new Spender(own.launch, own.query, List.of(new Window(start, time.end())));
              return new BudgetForecast(attribute, budget, paying, others, work, now);
            })
        .gaps();
  }

  private Stream<String> describeLosses(boolean certain) {
    return losses.entrySet().stream()
        .filter(each -> each.getKey().certain() == certain)
        .sorted(Comparator.comparingLong(each -> each.getKey().time().start()))
        .map(each -> describe(each.getKey(), each.getValue()));
  }

  private String describe(Loss loss, List<Group> groups) {
    String where =
        groups.size() == planning.groups().size()
            ? ""
            : " for " + few(groups.stream().map(Explanation::nameOf).toList());
    return "%s%s (%s)"
        .formatted(
            loss.time().equals(time) ? "every window" : "the windows " + Spans.words(loss.time()),
            where,
            loss.reason().code());
  }

  private Stream<String> describe(Gap.Kind kind) {
    return causes.entrySet().stream()
        .filter(each -> each.getKey().kind() == kind)
        .map(
            each ->
                "%s %s: %s"
                    .formatted(
                        Planning.streams(each.getValue().streams()),
                        Spans.words(each.getValue().time()),
                        each.getKey().words()));
  }

  private Stream<String> describeBudgets() {
    return budgets.entrySet().stream()
        .flatMap(
            each ->
                each.getValue().describe(payingStreams.getOrDefault(each.getKey(), 0)).stream());
  }

  private static void addFew(List<List<String>> lines, String property, Stream<String> values) {
    List<String> all = values.toList();
    all.stream().limit(LINES_OF_A_KIND).forEach(value -> lines.add(List.of(property, value)));
    if (all.size() > LINES_OF_A_KIND) {
      lines.add(List.of(property, "and %d more".formatted(all.size() - LINES_OF_A_KIND)));
    }
  }

  private static String few(List<String> names) {
    int more = names.size() - LINES_OF_A_KIND;
    return names.stream().limit(LINES_OF_A_KIND).collect(Collectors.joining("; "))
        + (more > 0 ? " and %d more".formatted(more) : "");
  }
}
