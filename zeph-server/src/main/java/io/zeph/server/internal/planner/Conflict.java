package io.zeph.server.internal.planner;

import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Refusal;
import java.time.Instant;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A running query that keeps streams from a later one, since it holds attributes that both read.
 *
 * @param held the time that it still claims
 * @param wanted the time of the later query
 */
public record Conflict(
    CatalogEntry.Query holder,
    Period held,
    SortedSet<String> attributes,
    int streams,
    Period wanted) {

  Conflict plus(Conflict other) {
    SortedSet<String> all = new TreeSet<>(attributes);
    all.addAll(other.attributes);
    return new Conflict(holder, held, all, streams + other.streams, wanted);
  }

  /** Names the query, the attributes and the ways out. */
  public String describe() {
    StringBuilder ways = new StringBuilder();
    if (holder.untilMillis() < wanted.untilMillis()) {
      ways.append(
          "Set START_TIME = '%s', when it ends, or use"
              .formatted(Instant.ofEpochMilli(holder.untilMillis())));
    } else if (wanted.fromMillis() < held.fromMillis()) {
      ways.append(
          "Set END_TIME = '%s', when %s begins, or use"
              .formatted(
                  Instant.ofEpochMilli(held.fromMillis()),
                  held.fromMillis() == holder.fromMillis() ? "it" : "its open time"));
    } else {
      ways.append("Use");
    }
    return ("the running query %s holds %s for %s, and cannot share them (%s). %s its rows, or end"
            + " it with %s")
        .formatted(
            holder.name(),
            String.join(" and ", attributes),
            Planning.streams(streams),
            Refusal.ATTRIBUTE_IN_USE.code(),
            ways,
            "TERMINATE " + Sql.spelling(holder.name()));
  }
}
