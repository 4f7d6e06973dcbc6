package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The windows that have no released row, and nothing that could bring one. Only these may a RETRY
 * run, which is why it never gives a window a second row. Adjacent ones are stored as one, so a
 * dead device adds nothing.
 */
final class Gaps {
  /**
   * @param stream the group's only one, or empty for a population
   * @param rows how many withheld rows each of the windows has had
   */
  record Gap(String route, String stream, Period period, int rows) {
    Gap over(long fromMillis, long untilMillis) {
      return new Gap(route, stream, new Period(fromMillis, untilMillis), rows);
    }
  }

  /** By the gaps' ends, so that a scan from any time finds the gap that holds it. */
  private final Table<Gap> table;

  Gaps(Store store) {
    table = new Table<>(store, FormatId.GAP, Gap.class);
  }

  void add(LivePlan plan, Window window, int rows) {
    if (!plan.plan().protocol().allowsRepairs()) {
      return;
    }
    String route = plan.route();
    int counted = plan.query().emitChanges() ? rows : 1;
    Optional<Gap> before =
        table.get(RouteKeys.of(route).and(window.start())).filter(gap -> gap.rows() == counted);
    Optional<Gap> after =
        firstAfter(route, window.end())
            .filter(gap -> gap.period().fromMillis() == window.end() && gap.rows() == counted);
    before.ifPresent(this::delete);
    boolean population = plan.disclosure().scope() == Disclosure.Scope.POPULATION;
    put(
        new Gap(
            route,
            population
                ? ""
                : plan.generation().labels().getOrDefault(MetadataAttribute.STREAM_ID, ""),
            new Period(
                before.map(gap -> gap.period().fromMillis()).orElse(window.start()),
                after.map(gap -> gap.period().untilMillis()).orElse(window.end())),
            counted));
  }

  /** Removes a window from its gap, and returns that if there was one. */
  Optional<Gap> take(String route, Window window) {
    Optional<Gap> found =
        firstAfter(route, window.middle())
            .filter(gap -> gap.period().fromMillis() <= window.middle());
    found.ifPresent(
        gap -> {
          delete(gap);
          put(gap.over(gap.period().fromMillis(), window.start()));
          put(gap.over(window.end(), gap.period().untilMillis()));
        });
    return found;
  }

  /** A group's first gap that ends after a time. */
  Optional<Gap> firstAfter(String route, long millis) {
    List<Gap> found = new ArrayList<>(1);
    Key key = RouteKeys.of(route);
    table.scan(key.and(millis + 1), key.and(Long.MAX_VALUE), gap -> !found.add(gap));
    return found.stream().findFirst();
  }

  /** Group by group, and in the order of time. */
  List<Gap> ofLaunch(long launch) {
    List<Gap> found = new ArrayList<>();
    table.scan(RouteKeys.before(launch), RouteKeys.before(launch + 1), found::add);
    return found;
  }

  void delete(Gap gap) {
    table.delete(keyOf(gap));
  }

  private void put(Gap gap) {
    if (!gap.period().isEmpty()) {
      table.put(keyOf(gap), gap);
    }
  }

  private static Key keyOf(Gap gap) {
    return RouteKeys.of(gap.route()).and(gap.period().untilMillis());
  }
}
