package io.zeph.reader;

import java.math.BigDecimal;

/**
 * A least-squares line through one value for each window, placed at the window's middle.
 *
 * @param windows the number of values
 * @param intercept the line's value at the start of the range
 * @param r2 the share of the values' variance that the line explains; 1 if they are all the same
 */
public record Trend(long windows, BigDecimal slopePerDay, BigDecimal intercept, BigDecimal r2) {}
