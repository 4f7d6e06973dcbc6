package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.schema.Protocol;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stream whose policy allows a query, with what it demands in return.
 *
 * @param protocol the one that its policy names for what the query reads, if it names one
 */
public record Candidate(
    CatalogStream stream, Demands demands, Contribution contribution, @Nullable Protocol protocol) {
  /** The attributes that no other query may release at the same time. */
  public Set<String> exclusive() {
    return contribution.exclusive(demands);
  }

  public String owner() {
    return stream.owner().name();
  }
}
