package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Nonce;

/** Names a keystream: the leaf and purpose of its key, and its nonce. */
public record PadId(long leaf, KeyPurpose purpose, Nonce nonce) {}
