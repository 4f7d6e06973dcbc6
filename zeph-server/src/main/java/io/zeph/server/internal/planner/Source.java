package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;

/**
 * The launch that a derived query reads.
 *
 * @param covered the time for which it has rows to give
 * @param period the derived query's windows
 */
public record Source(CatalogEntry.Query launch, Period covered, Period period) {}
