package io.zeph.controller;

import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The privacy budget of an attribute in one period of event time. All of an owner's streams of one
 * schema draw on it together.
 *
 * @param stream the stream whose policy sets this limit
 * @param periodStart null for a budget that lasts for life, as is {@code periodEnd}
 * @param remaining zero in a period in which the ledger was restored, whatever was spent
 */
public record BudgetInfo(
    String stream,
    String attribute,
    @Nullable Instant periodStart,
    @Nullable Instant periodEnd,
    BigDecimal limit,
    BigDecimal spent,
    BigDecimal remaining) {}
