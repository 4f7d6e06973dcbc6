package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;

/**
 * A node, the point at which one record ends and the next starts, as it is written in messages.
 *
 * @param live the ticks before this node in which the stream took part, on this chain
 * @param seal the producer's MAC for the controller; empty at an inner node
 */
public record Mark(Node node, long live, Bytes seal) {}
