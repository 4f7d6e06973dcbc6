package io.zeph.server.internal.planner;

import io.zeph.query.internal.derived.CommonSource;
import io.zeph.query.internal.derived.Following;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.RowQuery;
import io.zeph.query.internal.sql.RowWindows;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.plan.Windows;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/**
 * Finds the launch that a new query can be derived from. The policy manager decides by it, and
 * EXPLAIN asks it too.
 */
public final class Sources {

  /** Bounds the work of binding a query, and the delay of its rows. */
  private static final int MAX_DEPTH = 8;

  private final Catalog catalog;
  private final Lineages lineages;
  private final long keptMillis;
  private final long now;

  public Sources(ServiceContext service, Catalog catalog, long now) {
    this.catalog = catalog;
    this.now = now;
    lineages = new Lineages(catalog, service.queries());
    keptMillis = service.timing().rowsKeptMillis();
  }

  /**
   * The source of a query that need not even be planned.
   *
   * @throws InvalidInputException if it reads a query's rows, and there are none for its time
   */
  public Optional<Source> preferred(String name, Bound query, Period period) {
    return query instanceof RowQuery rows
        ? Optional.of(named(name, rows, period))
        : find(name, query.base(), period, Following.Kind.SAME);
  }

  /**
   * The source of a query that cannot run by itself: noisy totals for exact ones, or single
   * streams' for a population's.
   *
   * @throws PolicyRefusedException if there is none. It says why the queries in the way cannot
   *     serve, and which query would serve both.
   */
  public Source insteadOf(
      PolicyRefusedException refusal,
      String name,
      BoundQuery query,
      Period period,
      Planning planning) {
    return find(name, query, period, Following.Kind.SUBSTITUTE)
        .orElseThrow(
            () ->
                planning.allowing() > 0 || !query.derivable() || planning.conflicts().isEmpty()
                    ? refusal
                    : new PolicyRefusedException(
                        refusal.getMessage()
                            + ". "
                            + advice(query, period, planning.conflicts().get(0).holder())));
  }

  /** The time for which a launch's rows are kept, or will be. */
  public Period covered(CatalogEntry.Query launch) {
    RowWindows windows = lineages.bound(launch).windows();
    long from = catalog.originOf(launch).map(CatalogEntry.Origin::keptFrom).orElse(Machine.NEVER);
    if (launch.launch() < now - keptMillis) {
      from = Math.max(from, windows.step().at(now - keptMillis).start());
    }
    return launch.period().from(from);
  }

  private Optional<Source> find(String name, BoundQuery query, Period period, Following.Kind kind) {
    // A query that takes over a name replaces that launch, and so does not read it.
    return catalog.launches().stream()
        .filter(
            each ->
                query.derivable()
                    && !each.name().equalsIgnoreCase(name)
                    && catalog.sourceOf(each).isEmpty())
        .filter(
            each ->
                lackOfTime(query, period, each).isEmpty()
                    && follows(query, period, each).kind() == kind)
        .max(
            Comparator.comparing(
                    (CatalogEntry.Query each) -> each.state() == CatalogEntry.State.RUNNING)
                .thenComparingLong(CatalogEntry.Query::launch))
        .map(each -> new Source(each, covered(each), period));
  }

  private Following follows(BoundQuery query, Period period, CatalogEntry.Query source) {
    return Following.of(query, lineages.bound(source).base(), period.fromMillis());
  }

  /**
   * The first and the last window may lack some time, as when a day is asked for at noon. Not so if
   * a query with a budget of its own could have them whole.
   */
  private Optional<String> lackOfTime(BoundQuery query, Period period, CatalogEntry.Query source) {
    Period held = written(source);
    if (held.isEmpty()) {
      return Optional.of("none of its totals are kept");
    }
    Windows step = query.windows().step();
    boolean whole = query.disclosure().noisy() && source.state() != CatalogEntry.State.RUNNING;
    long first = whole ? held.fromMillis() : step.at(held.fromMillis()).start();
    if (period.fromMillis() < first) {
      return Optional.of(
          "it has no totals before %s; set START_TIME no earlier"
              .formatted(Instant.ofEpochMilli(first)));
    }
    long last =
        whole || held.untilMillis() == Machine.NEVER
            ? held.untilMillis()
            : step.firstFrom(held.untilMillis()).start();
    return period.untilMillis() > last
        ? Optional.of(
            "it has no totals after %s; set END_TIME no later"
                .formatted(Instant.ofEpochMilli(last)))
        : Optional.empty();
  }

  private Source named(String name, RowQuery query, Period wanted) {
    CatalogEntry.Query source = catalog.query(query.sourceName()).orElseThrow();
    if (source.name().equalsIgnoreCase(name)) {
      throw new InvalidInputException("a query cannot take the name of the one that it reads");
    }
    if (lineages.of(source).size() > MAX_DEPTH) {
      throw new InvalidInputException(
          "queries can read each other's rows only %d deep; read an earlier one"
              .formatted(MAX_DEPTH));
    }
    Period held = written(source);
    if (held.isEmpty()) {
      throw new InvalidInputException(
          "no rows of %s are kept: they have expired, it wrote none, or release 0.1.0 wrote them"
              .formatted(source.name()));
    }
    Windows step = query.windows().step();
    Period period =
        wanted.within(
            new Period(
                step.at(held.fromMillis()).start(),
                held.untilMillis() == Machine.NEVER
                    ? Machine.NEVER
                    : step.firstFrom(held.untilMillis()).start()));
    if (period.isEmpty()) {
      throw new InvalidInputException(
          "%s has rows from %s%s; set START_TIME and END_TIME to some of that time"
              .formatted(
                  source.name(),
                  Instant.ofEpochMilli(held.fromMillis()),
                  held.untilMillis() == Machine.NEVER
                      ? " on"
                      : " to " + Instant.ofEpochMilli(held.untilMillis())));
    }
    if (!step.isMadeOf(query.source().windows().step(), period.fromMillis())) {
      throw new InvalidInputException(
          "in that time, these windows are not made of whole windows of %s; use its TIME_ZONE"
              .formatted(source.name()));
    }
    return new Source(source, covered(source), period);
  }

  /** Leaves out the time after a termination. */
  private Period written(CatalogEntry.Query launch) {
    long until =
        catalog
            .endOf(launch)
            .filter(end -> end.query().state() == CatalogEntry.State.TERMINATED)
            .map(end -> lineages.bound(launch).windows().step().at(end.atMillis()).start())
            .orElse(Machine.NEVER);
    return covered(launch).within(new Period(0, until));
  }

  private String advice(BoundQuery query, Period period, CatalogEntry.Query holder) {
    Following following = follows(query, period, holder);
    boolean onlyTime = following.kind() != Following.Kind.NONE;
    String why =
        "This query does not follow from %s: %s"
            .formatted(
                holder.name(),
                onlyTime
                    ? lackOfTime(query, period, holder).orElse("it has that name")
                    : following.obstacle());
    return onlyTime
        ? why
        : why
            + CommonSource.of(query, lineages.bound(holder).base(), period.fromMillis())
                .map(sql -> ". In its place, one query would serve both: " + sql)
                .orElse("");
  }
}
