/**
 * The transformer's side of the protocol in which controllers mask each token for a few trustees,
 * who take the masks off one set. See docs/trustees.md.
 */
package io.zeph.server.internal.protocol.trustees;
