/**
 * Chooses each role's strategy for a protocol. The strategies are in the packages beneath, and no
 * role depends on them. See docs/protocol.md.
 */
package io.zeph.server.internal.protocol;
