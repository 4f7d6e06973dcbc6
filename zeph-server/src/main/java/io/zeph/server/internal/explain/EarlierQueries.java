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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The launches that have spent, or will spend, something that a new query needs. The service keeps
 * no past rosters, so each launch is planned again with today's streams and policies.
 */
final class EarlierQueries {
  private final Map<String, List<Spender>> byStream = new HashMap<>();
  private final Map<String, List<Spender>> noisyByOwner = new HashMap<>();
  private final Set<String> assumed = new LinkedHashSet<>();

  /**
   * @param planning the new query's, whose owners alone matter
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
    Set<String> owners =
        planning.groups().stream()
            .flatMap(group -> group.roster().stream())
            .map(Candidate::owner)
            .collect(Collectors.toSet());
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
      List<Group> groups =
          planner.plan(earlier, launch.launch(), period).groups().stream()
              .filter(
                  group -> group.roster().stream().anyMatch(each -> owners.contains(each.owner())))
              .toList();
      boolean begun = earlier.disclosure().windows().at(whole.start()).end() <= now;
      List<Window> free =
          begun && !groups.isEmpty() ? withheld.of(launch, wanted.start()) : List.of();
      Spender byRows = new Spender(launch, earlier, Spans.without(whole, free));
      // With trustees a controller answers before the set is known, so a withheld window costs too.
      Spender always = new Spender(launch, earlier, List.of(whole));
      for (Group group : groups) {
        Spender spender = group.choice().chargesWithheldWindows() ? always : byRows;
        group.roster().forEach(member -> add(member, spender));
      }
      if (begun && !byRows.time.isEmpty()) {
        assumed.add(launch.name());
      }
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

  private void add(Candidate member, Spender spender) {
    byStream.computeIfAbsent(member.stream().id(), unused -> new ArrayList<>(1)).add(spender);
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
