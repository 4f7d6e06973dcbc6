/**
 * The library with which owners and grantees read encrypted history. Start at {@link
 * io.zeph.reader.HistoryReader}.
 */
package io.zeph.reader;
