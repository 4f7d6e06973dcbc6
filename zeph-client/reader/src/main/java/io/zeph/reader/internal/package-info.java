/**
 * Asks the transformer for sums and readings, checks each answer against the grants, and decrypts
 * it. See "Integrity" and "How it works" in docs/history.md.
 */
package io.zeph.reader.internal;
