package io.zeph.cli.internal.input;

import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Where one stream's readings are, and how to understand them.
 *
 * @param file null for standard input
 * @param timeColumn null if the readings have no times
 * @param zone of the times that name none
 */
public record FeedOptions(
    @Nullable Path file, @Nullable String timeColumn, ZoneId zone, @Nullable String timeFormat) {}
