/**
 * The transformer's side of the pairwise protocol, in which controllers mask their tokens among
 * themselves. It also runs plans of one stream or of public attributes, which need no masks. See
 * docs/protocol.md.
 */
package io.zeph.server.internal.protocol.pairwise;
