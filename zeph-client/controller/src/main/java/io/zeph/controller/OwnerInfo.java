package io.zeph.controller;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An owner that this controller acts for.
 *
 * @param controllerId the hash of the owner's public keys, in hexadecimal
 * @param certificateExpires null until a certificate is installed
 * @param certified whether the certificate is valid and not revoked
 * @param restoredAt when the owner was last restored from a backup, if ever
 */
public record OwnerInfo(
    String name,
    String controllerId,
    @Nullable Instant certificateExpires,
    boolean certified,
    @Nullable Instant restoredAt,
    List<String> streams) {}
