package io.zeph.reader;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What an owner lets this reader see of one stream.
 *
 * @param owner as the issuer has certified it
 * @param view the owner's name for the grants that belong together
 * @param until exclusive. It moves on with time while a grant is running.
 * @param raw whether single readings open too
 */
public record Grant(
    String owner,
    String view,
    String stream,
    List<String> attributes,
    Instant from,
    Instant until,
    Duration resolution,
    boolean raw) {}
