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

/**
 * The launches that have spent, or will spend, something that a new query needs. The service keeps
 * no past rosters, so each launch is planned again with today's streams and policies.
 */
final class EarlierQueries {
  private final Map<String, List<Spender>> byStream = new HashMap<>();
  private final Map<String, List<Spender>> noisyByOwner = new HashMap<>();
  private final Set<String> assumed = new LinkedHashSet<>();
  private final WithheldTime withheld;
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
      WithheldTime withheld,
      BoundQuery query,
      Planning planning,
      Window time,
      Window budgetTime,
      long now) {
    Planner planner = Planner.of(service, catalog, now, Protocols::forPlanner);
    this.withheld = withheld;
    this.now = now;
    this.members = planning.groups().stream().flatMap(group -> group.roster().stream()).toList();
    List<CatalogEntry.Query> launches = new ArrayList<>(catalog.launches());
    launches.sort(Comparator.comparingLong(CatalogEntry.Query::launch));
    for (CatalogEntry.Query launch : launches) {
      BoundQuery earlier = service.queries().bind(launch.source());
      Window whole = timeOf(launch, earlier, catalog, now);
      Window wanted = earlier.disclosure().noisy() ? budgetTime : time;
      if (!earlier.schema().name().equals(query.schema().name())
          || Collections.disjoint(earlier.outputMap().sources(), query.outputMap().sources())
          || Spans.common(whole, wanted).isEmpty()) {
        continue;
      }
      Window shared = Spans.touched(earlier.disclosure().windows(), whole, time).orElse(whole);
      Period period = new Period(shared.start(), shared.end());
      List<Group> groups = planner.plan(earlier, launch.launch(), period).groups();
      assign(new Spender(launch, earlier, List.of(whole)), groups, wanted.start());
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
    List<Window> rows =
        begun && !members.isEmpty()
            ? Spans.without(span, withheld.of(whole.launch, sinceMillis))
            : whole.time;
    Spender byRows = new Spender(whole.launch, whole.query, rows);
    // With trustees a controller answers before the set is known, so a withheld window can cost
    // too.
    Spender always = new Spender(whole.launch, whole.query, whole.time, rows);
    for (Group group : groups) {
      Spender spender = group.choice().chargesWithheldWindows() ? always : byRows;
      group.roster().forEach(member -> add(member, spender));
    }
    List<Window> released =
        rows.stream().flatMap(each -> Spans.common(each, past).stream()).toList();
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
