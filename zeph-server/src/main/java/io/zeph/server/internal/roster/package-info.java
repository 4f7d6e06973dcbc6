/**
 * The plans that a shard or a coordinator is working on, with their members and channel keys. See
 * docs/protocol.md.
 */
package io.zeph.server.internal.roster;
