package io.zeph.shared;

import java.time.Instant;

/**
 * When something that a party relies on runs out. docs/monitoring.md lists the kinds.
 *
 * @param kind such as {@code service_certificate}
 * @param name tells several of one kind apart, or is empty. It never names an owner or a stream.
 */
public record Expiry(String kind, String name, Instant at) {}
