package io.zeph.server.internal.explain;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.List;

/** Tells from a launch's rows which of its windows have cost nothing. */
public interface WithheldTime {
  /**
   * The windows that were withheld in every group, in order. It may leave some out, and can be
   * wrong about those that ended before {@code sinceMillis}.
   */
  List<Window> of(CatalogEntry.Query launch, long sinceMillis);
}
