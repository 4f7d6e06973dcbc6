package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.input.Owner;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.PolicyCheck;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Policy;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The rows that a query must give over a file, so that replay knows when a window is complete. */
final class DueRows {
  private final Policy policy;
  private final BoundQuery query;
  private final SortedReadings readings;
  private final Period period;
  private final BitSet matching = new BitSet();
  private final Map<List<String>, Integer> groupSizes = new HashMap<>();

  DueRows(Policy policy, BoundQuery query, SortedReadings readings, Period period) {
    this.policy = policy;
    this.query = query;
    this.readings = readings;
    this.period = period;

    boolean population = query.disclosure().scope() == Disclosure.Scope.POPULATION;
    if (population && query.groupBy().isEmpty()) {
      groupSizes.put(List.of(), 0);
    }
    for (int i = 0; i < readings.owners().size(); i++) {
      Owner owner = readings.owners().get(i);
      if (query.filter().matches(owner.id(), owner.metadata())) {
        matching.set(i);
        List<String> group =
            population
                ? query.groupBy().stream()
                    .map(name -> owner.metadata().getOrDefault(name, ""))
                    .toList()
                : List.of(owner.id());
        groupSizes.merge(group, 1, Integer::sum);
      }
    }
  }

  Period period() {
    return period;
  }

  /** Whether both queries read one owner at one time. */
  boolean overlaps(DueRows other) {
    return matching.intersects(other.matching) && !period.within(other.period).isEmpty();
  }

  long count() {
    try (LongStream times = times()) {
      return times.count();
    }
  }

  boolean matches(int owner) {
    return matching.get(owner);
  }

  boolean covers(long timeMillis) {
    return timeMillis >= period.fromMillis() && timeMillis < period.untilMillis();
  }

  /** Whether the policy lets a single reading of this time out. */
  boolean policyAllows(long timeMillis) {
    return PolicyCheck.ofWindow(
            query.outputMap(), policy, query.disclosure().windows().at(timeMillis))
        .isEmpty();
  }

  int largestGroup() {
    return groupSizes.values().stream().max(Comparator.naturalOrder()).orElse(0);
  }

  /** For each row in order, its window's start or its reading's time. It must be closed. */
  LongStream times() {
    Windows windows = query.disclosure().windows();
    if (query.disclosure().scope() != Disclosure.Scope.EVENTS) {
      int groups = groupSizes.size();
      return LongStream.iterate(
              period.fromMillis(),
              start -> start < period.untilMillis(),
              start -> windows.at(start).end())
          .flatMap(start -> LongStream.range(0, groups).map(group -> start));
    }
    return readings.times(matching::get).filter(this::covers).filter(this::policyAllows);
  }
}
