/**
 * Rosters whose generations share what has not changed, in memory and in a store. See
 * docs/protocol.md.
 */
package io.zeph.shared.internal.roster;
