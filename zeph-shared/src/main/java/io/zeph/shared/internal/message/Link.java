package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;

/**
 * A producer's authenticated statement that it restarted at a node, with a new nonce prefix. It
 * shows the controller that the records before and after a restart are one chain.
 */
public record Link(long prefix, Node resumedFrom, Bytes seal) {}
