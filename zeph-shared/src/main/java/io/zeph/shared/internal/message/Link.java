package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;

/** A producer's sealed statement that it started again with a new nonce prefix from a node. */
public record Link(long prefix, Node resumedFrom, Bytes seal) {}
