package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import org.jspecify.annotations.Nullable;

/**
 * A roster entry, with what its certificate says.
 *
 * @param reporter null unless the plan is under two-server
 */
public record Seat(
    int index,
    String stream,
    String owner,
    Bytes controller,
    PublicKeys keys,
    boolean counted,
    @Nullable Reporter reporter) {}
