/**
 * Turns the decrypted 64-bit totals ("words") of a window into rows: statistics, intervals for
 * noise, suppression of small cells, JSON and Avro. Start at {@code Projection}. See
 * docs/queries.md and docs/results.md.
 */
package io.zeph.query.internal.result;
