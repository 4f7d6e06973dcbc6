package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Having;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FromContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.HavingContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WhereContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import io.zeph.shared.internal.plan.Disclosure;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;

/** Resolves a query against the rows of another. */
final class RowBinder {
  private RowBinder() {}

  static RowQuery bind(Statement.Query query, QueryContext tree, String sourceName, Bound source) {
    Clauses clauses = Clauses.of(tree);
    FromContext from = clauses.from();
    requireReadable(from, sourceName, source.base());
    QueryProperties properties = new QueryProperties(clauses.properties());
    for (QueryProperties.Key key :
        List.of(
            QueryProperties.Key.EPSILON,
            QueryProperties.Key.RECIPIENT,
            QueryProperties.Key.DERIVED)) {
      if (properties.states(key)) {
        throw properties.error(
            key, "this query reads rows that are published; leave %s out".formatted(key));
      }
    }
    Binder.requireKnownPrefixes(tree, from);
    RowWindows theirs = source.windows();
    properties.inheritZone(theirs.step().zone());
    RowSelectList select =
        new RowSelectList(
            tree, clauses, source, new Formulas(ZoneId.of(properties.zone()), new Patterns()));
    WindowContext window = clauses.window();
    RowWindows windows = theirs;
    if (window != null) {
      if (!select.isAggregating()) {
        throw Errors.at(
            window,
            "without an aggregate, each row keeps its window; leave WINDOW out, or select one like"
                + " MAX(...)");
      }
      QueryTiming timing = QueryTiming.of(window, properties, source.schema());
      windows = new RowWindows(timing.windows(), Hops.steps(window));
      long start = Objects.requireNonNullElse(timing.startMillis(), QueryTiming.SAMPLE_YEAR);
      if (!timing.windows().isMadeOf(theirs.step(), start)) {
        throw Errors.at(
            window,
            "these windows are not made of whole windows of %s; take a multiple of its size, in its TIME_ZONE"
                .formatted(sourceName));
      }
    }
    WhereContext where = clauses.where();
    HavingContext clause = clauses.having();
    Having having = Binder.havingOf(clause == null ? null : select.having(clause), properties);
    return new RowQuery(
        query.name(),
        query.sql(),
        sourceName,
        source,
        select.outputs(),
        where == null ? null : select.where(where),
        select.groupBy(),
        select.aggregates(),
        having,
        windows,
        window == null ? new RowWindows(theirs.step(), 1) : windows,
        properties.startMillis(),
        properties.endMillis(),
        properties.topic(),
        properties.format(),
        clauses.emitChanges());
  }

  private static void requireReadable(FromContext from, String name, BoundQuery base) {
    if (base.recipient() != null) {
      throw Errors.at(
          from.name(),
          "the rows of %s are sealed, so only its RECIPIENT can read them".formatted(name));
    }
    if (base.disclosure().scope() == Disclosure.Scope.EVENTS) {
      throw Errors.at(
          from.name(),
          "%s gives single readings, and FROM takes only a query with windows; read the schema instead"
              .formatted(name));
    }
    if (from.low != null) {
      throw Errors.at(
          from.low, "BETWEEN chooses streams, which %s has done; leave it out".formatted(name));
    }
  }
}
