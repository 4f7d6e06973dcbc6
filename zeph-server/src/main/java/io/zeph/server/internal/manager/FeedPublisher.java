package io.zeph.server.internal.manager;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Sources;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Starts derived queries at their coordinators, and tells all coordinators how far the sources'
 * groups are known.
 */
final class FeedPublisher {
  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final StoredCatalog stored;
  private final Catalog catalog;
  private final Lineages lineages;

  /** The last frontier of each running launch that feeds a query, or 0 if none was sent. */
  private final Map<Long, Long> frontiers = new HashMap<>();

  FeedPublisher(ServiceContext service, ServerOutbox outbox, StoredCatalog stored) {
    this.service = service;
    this.outbox = outbox;
    this.stored = stored;
    catalog = stored.catalog();
    lineages = new Lineages(catalog, service.queries());
    for (CatalogEntry.Query query : catalog.running()) {
      if (!lineages.fedBy(query).isEmpty() || lineages.derivation(query).isPresent()) {
        frontiers.put(query.launch(), 0L);
      }
    }
  }

  /**
   * Enters a launch in the catalog. Its origin comes first, since a reader needs it to bind the
   * query.
   */
  void register(CatalogEntry.Query query, CatalogEntry.Query source) {
    stored.put(
        new CatalogEntry.Origin(
            query.launch(), source.name(), source.launch(), query.fromMillis()));
    stored.put(query);
  }

  /** Does nothing for a query whose rows are not derived. */
  void start(CatalogEntry.Query query, long now) {
    Derivation derivation = lineages.derivation(query).orElse(null);
    if (derivation == null) {
      return;
    }
    CatalogEntry.Query source = catalog.sourceOf(query).orElse(query);
    Feed feed =
        new Feed(
            source.launch(), !derivation.readsTotals() && lineages.derivation(source).isPresent());
    Period covered = new Sources(service, catalog, now).covered(source);
    if (feed.derived() && covered.untilMillis() != Machine.NEVER) {
      // The last steps of a hopping query begin no window.
      covered =
          new Period(
              covered.fromMillis(),
              lineages.bound(source).spans().holding(covered.untilMillis()).get(0).start());
    }
    outbox.toHome(
        query.launch(),
        new FeedMessage.Derive(
            query.name(), query.launch(), lineages.of(query), query.period(), feed, covered));
    if (catalog.sourceOf(source).isPresent()) {
      return;
    }
    if (source.state() == CatalogEntry.State.RUNNING) {
      frontiers.put(source.launch(), 0L);
    } else {
      CatalogEntry.Ended end = catalog.endOf(source).orElseThrow();
      boolean terminated = end.query().state() == CatalogEntry.State.TERMINATED;
      send(
          source,
          terminated
              ? lineages.bound(source).windows().step().at(end.atMillis()).end()
              : Machine.NEVER,
          terminated);
    }
  }

  /** Follows each step of a query that has plans. */
  void onStep(RunningQuery running, long now) {
    CatalogEntry.Query query = running.query();
    if (catalog.originOf(query).isEmpty()) {
      // Release 0.1.0 launched it and kept no totals, but the running window has no row yet.
      long from = lineages.bound(query).windows().step().at(now).start();
      stored.put(new CatalogEntry.Origin(query.launch(), query.name(), query.launch(), from));
    }
    Long last = frontiers.get(query.launch());
    long planned = running.isFinished(now) ? Machine.NEVER : running.plannedUntil(now);
    if (last != null && last != planned) {
      frontiers.put(query.launch(), planned);
      send(query, planned, false);
    }
  }

  /**
   * Must precede the messages that stop the groups. It is sent even if no query reads this one,
   * since a later one may.
   */
  void onEnd(RunningQuery running, CatalogEntry.State state, long now) {
    frontiers.remove(running.query().launch());
    if (state == CatalogEntry.State.TERMINATED) {
      send(running.query(), running.plannedUntil(now), true);
    }
  }

  /** A sentence on the queries that end with a terminated one, or nothing. */
  String dependentsOf(CatalogEntry.Query source) {
    List<String> names = lineages.fedBy(source).stream().map(CatalogEntry.Query::name).toList();
    return names.isEmpty()
        ? ""
        : " The queries that are derived from it end too: %s.".formatted(String.join(", ", names));
  }

  private void send(CatalogEntry.Query source, long plannedUntil, boolean terminated) {
    outbox.toAllCoordinators(
        new ToCoordinator.ForDerived(
            new FeedMessage.Frontier(source.launch(), plannedUntil, terminated)));
    outbox.requestCommit();
  }
}
