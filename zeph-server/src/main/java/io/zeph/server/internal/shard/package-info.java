/**
 * The role that verifies and stores what devices send, and adds up its share of each window. See
 * docs/architecture.md.
 */
package io.zeph.server.internal.shard;
