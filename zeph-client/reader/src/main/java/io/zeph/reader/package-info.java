/**
 * The library with which owners and grantees read encrypted history. Start at {@link
 * io.zeph.reader.HistoryReader}, and at {@link io.zeph.reader.HistoryQuery} for SQL. See
 * docs/history.md.
 */
package io.zeph.reader;
