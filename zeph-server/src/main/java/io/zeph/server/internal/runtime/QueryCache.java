package io.zeph.server.internal.runtime;

import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.Map;

/** Parses each stored query and resolves it against its schema, only once. */
public final class QueryCache {
  private static final int CAPACITY = 1024;

  private final Map<QuerySource, BoundQuery> bound = Caches.map(CAPACITY);

  public BoundQuery bind(QuerySource source) {
    return bound.computeIfAbsent(
        source,
        unused ->
            Binder.bindStored(source.sql(), SchemaParser.parse("schema", source.schemaYaml())));
  }
}
