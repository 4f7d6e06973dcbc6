package io.zeph.server.internal.explain;

import io.zeph.server.internal.catalog.CatalogEntry;

/** Reads what became of an earlier launch's windows. */
public interface RowSource {
  /**
   * Has all the rows of the windows that ended after {@code sinceMillis}, or else no rows at all.
   */
  WindowOutcomes of(CatalogEntry.Query launch, long sinceMillis);
}
