/**
 * A tree of encrypted sums over the stored records, so that a long range takes few reads. See "How
 * it works" in docs/history.md.
 */
package io.zeph.server.internal.storage.index;
