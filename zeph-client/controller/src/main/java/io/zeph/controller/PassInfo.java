package io.zeph.controller;

import java.time.Instant;

/**
 * A pass that was made out for a stream.
 *
 * @param reader the public key that can use it
 * @param until it holds the keys of all time before this, which cannot be recalled
 * @param expiresAt from then on, an honest transformer answers it no more
 */
public record PassInfo(String stream, String reader, Instant until, Instant expiresAt) {}
