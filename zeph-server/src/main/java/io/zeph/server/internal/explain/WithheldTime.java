package io.zeph.server.internal.explain;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.List;

/** Tells from a launch's rows which of its windows have cost nothing. */
public interface WithheldTime {
  /** The windows that were withheld in every group, in order. It may leave some out. */
  List<Window> of(CatalogEntry.Query launch);
}
