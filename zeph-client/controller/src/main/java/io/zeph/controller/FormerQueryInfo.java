package io.zeph.controller;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query that has had tokens for a stream, and whose plans no longer list it. A controller is not
 * told why, nor whether the query still runs, so it gives what would keep the stream out now.
 *
 * @param lastUntil the end of the last window that was released to it
 * @param obstacle a code as in {@link QueryInfo#refusal}; {@code terms_changed} if the owner has
 *     since changed terms or metadata that may matter to it; null if the owner has changed none
 * @param heldBy with the obstacle {@code attribute_in_use}, the query that holds the attribute
 */
public record FormerQueryInfo(
    String service,
    String query,
    List<String> attributes,
    Instant lastUntil,
    @Nullable String obstacle,
    @Nullable String heldBy) {}
