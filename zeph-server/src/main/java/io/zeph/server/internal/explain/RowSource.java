package io.zeph.server.internal.explain;

import io.zeph.server.internal.catalog.CatalogEntry;

/** Reads what became of an earlier launch's windows. */
public interface RowSource {
  /**
   * Has all the rows of the windows that ended after {@code sinceMillis}, or all but those that
   * came after the launch had finished, or else none.
   */
  WindowOutcomes of(CatalogEntry.Query launch, long sinceMillis);
}
