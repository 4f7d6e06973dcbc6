package io.zeph.server.internal.catalog;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.server.internal.runtime.QueryCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Binds a catalog's queries, of which a derived one needs its sources for that. */
public final class Lineages {
  private final Catalog catalog;
  private final QueryCache queries;

  public Lineages(Catalog catalog, QueryCache queries) {
    this.catalog = catalog;
    this.queries = queries;
  }

  /** A launch's sources from the first on, and then itself. */
  public List<QuerySource> of(CatalogEntry.Query launch) {
    List<QuerySource> lineage =
        new ArrayList<>(catalog.sourceOf(launch).map(this::of).orElse(List.of()));
    lineage.add(launch.source());
    return lineage;
  }

  public Bound bound(CatalogEntry.Query launch) {
    return catalog.sourceOf(launch).isEmpty()
        ? queries.bind(launch.source())
        : queries.derivation(of(launch)).query();
  }

  /** Empty if a launch's rows are those of the windows that it decrypts. */
  public Optional<Derivation> derivation(CatalogEntry.Query launch) {
    boolean derived = catalog.sourceOf(launch).isPresent() || bound(launch).windows().isHopping();
    return derived ? Optional.of(queries.derivation(of(launch))) : Optional.empty();
  }

  /** The latest query of each name, for a FROM clause. */
  public NamedQueries named() {
    return new NamedQueries(
        catalog.queries().stream().map(CatalogEntry.Query::name).toList(),
        name -> bound(catalog.query(name).orElseThrow()));
  }

  /** The running queries that are derived from a launch. */
  public List<CatalogEntry.Query> fedBy(CatalogEntry.Query source) {
    return catalog.queries().stream()
        .filter(each -> each.state() == CatalogEntry.State.RUNNING)
        .filter(
            each -> catalog.sourceOf(each).filter(it -> it.launch() == source.launch()).isPresent())
        .toList();
  }
}
