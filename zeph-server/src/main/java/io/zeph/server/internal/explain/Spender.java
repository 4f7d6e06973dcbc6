package io.zeph.server.internal.explain;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;

/**
 * A launched query, with the time that it has released or will release. It compares by identity.
 */
final class Spender {
  final CatalogEntry.Query launch;
  final BoundQuery query;

  /** Whole windows, in order. */
  final List<Window> time;

  /** The part of that time that is certainly spent. Of the rest only controllers can tell. */
  final List<Window> certain;

  /** That rest. */
  final List<Window> doubtful;

  Spender(CatalogEntry.Query launch, BoundQuery query, List<Window> time) {
    this(launch, query, time, time);
  }

  Spender(CatalogEntry.Query launch, BoundQuery query, List<Window> time, List<Window> certain) {
    this.certain = certain;
    this.launch = launch;
    this.query = query;
    this.time = time;
    this.doubtful = time.stream().flatMap(span -> Spans.without(span, certain).stream()).toList();
  }

  Spender certainPart() {
    return new Spender(launch, query, certain);
  }

  Windows windows() {
    return query.disclosure().windows();
  }

  long epsilonMicros() {
    return query.disclosure().epsilonMicros();
  }
}
