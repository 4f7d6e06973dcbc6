package io.zeph.server.internal.explain;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The launches that have spent, or will spend, something that a new query needs. The service keeps
 * no past rosters, so each launch is planned again with today's streams and policies.
 */
final class EarlierQueries {
  /** What planning a launch costs in units of a {@link WorkLimit}. */
  private static final int UNITS_PER_PLAN = 1000;

  private static final int UNITS_PER_STREAM = 10;

  private final Map<String, List<Spender>> byStream = new HashMap<>();
  private final Map<String, List<Spender>> noisyByOwner = new HashMap<>();
  private final Set<String> assumed = new LinkedHashSet<>();
  private final RowSource rows;
  private final long now;

  /** The streams on the new query's rosters. */
  private final List<Candidate> members;

  /**
   * @param planning the new query's
   * @param time the new query's windows
   * @param budgetTime the periods of the budgets that pay for them
   */
  EarlierQueries(
      ServiceContext service,
      Catalog catalog,
      RowSource rows,
      BoundQuery query,
      Planning planning,
      Window time,
      Window budgetTime,
      WorkLimit work,
      long now) {
    Planner planner = Planner.of(service, catalog, now, Protocols::forPlanner);
    this.rows = rows;
    this.now = now;
    this.members = planning.groups().stream().flatMap(group -> group.roster().stream()).toList();
    List<CatalogEntry.Query> launches = new ArrayList<>(catalog.launches());
    launches.removeIf(launch -> catalog.sourceOf(launch).isPresent());
    launches.sort(Comparator.comparingLong(CatalogEntry.Query::launch));
    Function<Spender, Window> wanted = each -> each.query.disclosure().noisy() ? budgetTime : time;
    List<Spender> relevant = new ArrayList<>();
    for (CatalogEntry.Query launch : members.isEmpty() ? List.<CatalogEntry.Query>of() : launches) {
      BoundQuery earlier = service.queries().bind(launch.source());
      Window whole = timeOf(launch, earlier, catalog, now);
      Spender spender = new Spender(launch, earlier, List.of(whole));
      if (earlier.schema().name().equals(query.schema().name())
          && !Collections.disjoint(earlier.outputMap().sources(), query.outputMap().sources())
          && Spans.common(whole, wanted.apply(spender)).isPresent()) {
        relevant.add(spender);
      }
    }
    long streams = catalog.streamsOf(query.schema().name()).size();
    work.spend(relevant.size() * (UNITS_PER_PLAN + UNITS_PER_STREAM * streams));
    for (Spender each : relevant) {
      Window whole = each.time.get(0);
      Window shared = Spans.touched(each.windows(), whole, time).orElse(whole);
      Period period = new Period(shared.start(), shared.end());
      List<Group> groups = planner.plan(each.query, each.launch.launch(), period).groups();
      assign(each, groups, wanted.apply(each).start());
    }
  }

  /** In the order of their launches. */
  List<Spender> ofStream(Candidate member) {
    return byStream.getOrDefault(member.stream().id(), List.of());
  }

  /** A budget belongs to an owner, across its streams. */
  List<Spender> chargingOwnerOf(Candidate member) {
    return noisyByOwner.getOrDefault(member.owner(), List.of());
  }

  /** The names of those whose past rosters may have differed from today's. */
  Set<String> assumed() {
    return assumed;
  }

  /** Notes a launch for the streams that it has, or may have had. */
  private void assign(Spender whole, List<Group> groups, long sinceMillis) {
    Window span = whole.time.get(0);
    Window past = new Window(span.start(), whole.windows().at(now).start());
    boolean begun = past.start() < past.end();
    Set<String> listed = new HashSet<>();
    groups.forEach(group -> group.roster().forEach(each -> listed.add(each.stream().id())));
    List<Candidate> selected =
        members.stream().filter(member -> selects(whole.query, member, span.start())).toList();
    // A hopping query writes no row for a step.
    WindowOutcomes outcomes =
        begun && !whole.query.windows().isHopping()
            ? rows.of(whole.launch, sinceMillis)
            : new WindowOutcomes();
    List<Window> possible = Spans.without(span, outcomes.free());
    List<Window> certain = certainTime(whole, groups, outcomes);
    Spender byRows = new Spender(whole.launch, whole.query, possible, certain);
    // With trustees a controller answers before the set is known, so even a withheld window can
    // have been spent.
    Spender always = new Spender(whole.launch, whole.query, whole.time, certain);
    for (Group group : groups) {
      Spender spender = group.choice().chargesWithheldWindows() ? always : byRows;
      group.roster().forEach(member -> add(member, spender));
    }
    List<Window> released =
        possible.stream().flatMap(each -> Spans.common(each, past).stream()).toList();
    if (released.isEmpty() || selected.isEmpty()) {
      return;
    }
    assumed.add(whole.launch.name());
    // A policy that does not allow the launch today may have allowed it then.
    Spender formerly = new Spender(whole.launch, whole.query, released, List.of());
    for (Candidate member : selected) {
      if (listed.isEmpty() && whole.query.disclosure().noisy()) {
        add(member, formerly);
      } else if (!listed.contains(member.stream().id())) {
        addTime(member, formerly);
      }
    }
  }

  /** The windows that every group with a roster has released, and those that are still to come. */
  private List<Window> certainTime(Spender whole, List<Group> groups, WindowOutcomes outcomes) {
    Window span = whole.time.get(0);
    long withRoster = groups.stream().filter(group -> !group.roster().isEmpty()).count();
    List<Window> certain = new ArrayList<>(outcomes.releasedBy(withRoster));
    if (whole.launch.state() == CatalogEntry.State.RUNNING) {
      long collectingFrom = whole.windows().at(now - whole.query.graceMillis()).start();
      certain.addAll(Spans.without(new Window(collectingFrom, Spans.NEVER), outcomes.free()));
    }
    return Spans.joined(certain).stream()
        .flatMap(each -> Spans.common(each, span).stream())
        .toList();
  }

  private static boolean selects(BoundQuery query, Candidate member, long millis) {
    return query.filter().matches(member.stream().id(), member.stream().metadataAt(millis));
  }

  private void addTime(Candidate member, Spender spender) {
    byStream.computeIfAbsent(member.stream().id(), unused -> new ArrayList<>(1)).add(spender);
  }

  private void add(Candidate member, Spender spender) {
    addTime(member, spender);
    if (!member.demands().budgets().isEmpty()) {
      noisyByOwner.computeIfAbsent(member.owner(), unused -> new ArrayList<>(1)).add(spender);
    }
  }

  /** A terminated query has not released the window that was running. */
  private static Window timeOf(
      CatalogEntry.Query launch, BoundQuery query, Catalog catalog, long now) {
    long until = launch.untilMillis();
    if (launch.state() == CatalogEntry.State.TERMINATED) {
      long endedAt = catalog.endOf(launch).map(CatalogEntry.Ended::atMillis).orElse(now);
      until = Math.min(until, query.disclosure().windows().at(endedAt).start());
    }
    return new Window(launch.fromMillis(), until);
  }
}
