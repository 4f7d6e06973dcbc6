/**
 * Assembles and stores the plans that the service signs, and makes the checks of a plan that need
 * no policy. See "Plans" in docs/protocol.md.
 */
package io.zeph.party.internal.plan;
