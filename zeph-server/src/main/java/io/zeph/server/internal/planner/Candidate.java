package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.Listing;
import io.zeph.shared.internal.plan.Demands;

/** A stream whose policy allows a query, with what it demands in return. */
public record Candidate(Listing listing, Demands demands) {
  String owner() {
    return listing.owner().name();
  }
}
