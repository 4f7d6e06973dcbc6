package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;

/**
 * The device whose reports count for a seat of a two-server plan.
 *
 * @param commitment to its key, and {@code offset} from the light server's, both from its receipt
 */
public record Reporter(int epoch, Bytes commitment, Bytes offset) {}
