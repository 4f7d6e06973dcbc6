package io.zeph.server.internal.runtime;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.List;
import java.util.Map;

/** Parses each stored query and resolves it against its schema, only once. */
public final class QueryCache {
  private static final int CAPACITY = 1024;

  private final Map<QuerySource, BoundQuery> bound = Caches.map(CAPACITY);

  private final Map<List<QuerySource>, Derivation> derived = Caches.map(CAPACITY);

  public BoundQuery bind(QuerySource source) {
    return bound.computeIfAbsent(
        source,
        unused ->
            Binder.bindStored(source.sql(), SchemaParser.parse("schema", source.schemaYaml())));
  }

  /** Takes a derived query's sources from the first on, and then itself. */
  public Derivation derivation(List<QuerySource> lineage) {
    return derived.computeIfAbsent(lineage, Derivation::of);
  }
}
