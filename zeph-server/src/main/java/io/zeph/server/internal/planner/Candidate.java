package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.plan.Demands;
import java.util.Set;

/** A stream whose policy allows a query, with what it demands in return. */
public record Candidate(CatalogStream stream, Demands demands, Contribution contribution) {
  /** The attributes that no other query may release at the same time. */
  public Set<String> exclusive() {
    return contribution.exclusive(demands);
  }

  public String owner() {
    return stream.owner().name();
  }
}
