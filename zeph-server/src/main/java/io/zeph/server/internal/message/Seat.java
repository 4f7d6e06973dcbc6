package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;

/** A roster entry, with what its certificate says. */
public record Seat(
    int index, String stream, String owner, Bytes controller, PublicKeys keys, boolean counted) {}
