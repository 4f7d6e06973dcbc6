/**
 * SQL over history: binds a SELECT to opened streams, and makes rows of their decrypted sums or
 * readings. See "Queries" in docs/history.md.
 */
package io.zeph.reader.internal.query;
