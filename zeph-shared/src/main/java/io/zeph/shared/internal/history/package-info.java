/**
 * The messages of history: an owner's signed commands, a reader's requests, and the encrypted sums
 * that answer them. See "How it works" in docs/history.md.
 */
package io.zeph.shared.internal.history;
