/**
 * A shard's part in history: carries out owners' commands, answers readers, and deletes or rolls up
 * old records. See "How it works" in docs/history.md.
 */
package io.zeph.server.internal.history;
