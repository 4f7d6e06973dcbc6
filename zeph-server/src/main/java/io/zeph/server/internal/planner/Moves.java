package io.zeph.server.internal.planner;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.Condition;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the windows at which a change of metadata moves a stream into, out of or between a query's
 * groups.
 */
final class Moves {
  /**
   * All that metadata decides of a stream's part in the query.
   *
   * @param rivals whether each earlier query that reads the same attributes selects it
   */
  private record Grouped(Map<String, String> group, Condition filter, List<Boolean> rivals) {}

  private final BoundQuery query;
  private final Grouping grouping;
  private final Collection<Condition> rivals;
  private final Period period;
  private final long now;
  private final Map<Map<String, String>, Long> past = new HashMap<>();
  private long coming = Long.MAX_VALUE;

  Moves(
      BoundQuery query, Grouping grouping, Collection<Condition> rivals, Period period, long now) {
    this.query = query;
    this.grouping = grouping;
    this.rivals = rivals;
    this.period = period;
    this.now = now;
  }

  /** Notes a stream's moves, and tells whether one takes it into a group. */
  boolean follow(CatalogStream stream) {
    boolean joins = false;
    long from = period.fromMillis();
    for (FormerMetadata former : stream.formerMetadata()) {
      if (former.untilMillis() <= from) {
        continue;
      }
      long start =
          former.untilMillis() > now
              ? former.untilMillis()
              : query.disclosure().windows().firstFrom(former.untilMillis()).start();
      if (start >= period.untilMillis()) {
        break;
      }
      Optional<Grouped> before = groupedAt(stream, from);
      Optional<Grouped> after = groupedAt(stream, start);
      joins |= after.isPresent();
      if (start > now) {
        coming = Math.min(coming, start);
      } else if (!before.equals(after)) {
        before.ifPresent(grouped -> past.merge(grouped.group(), start, Math::min));
        after.ifPresent(grouped -> past.merge(grouped.group(), start, Math::min));
      }
      from = start;
    }
    return joins;
  }

  /** For each group that has changed since the period's first window, the first that differs. */
  Map<Map<String, String>, Long> past() {
    return past;
  }

  /** The next change in a window that has not begun. */
  long coming() {
    return coming;
  }

  private Optional<Grouped> groupedAt(CatalogStream stream, long millis) {
    Map<String, String> metadata = stream.metadataAt(millis);
    if (!query.filter().matches(stream.id(), metadata)) {
      return Optional.empty();
    }
    Map<String, String> group = grouping.identityOf(stream.id(), metadata);
    return Optional.of(
        new Grouped(
            group,
            grouping.filterOf(group, metadata),
            rivals.stream().map(rival -> rival.matches(stream.id(), metadata)).toList()));
  }
}
