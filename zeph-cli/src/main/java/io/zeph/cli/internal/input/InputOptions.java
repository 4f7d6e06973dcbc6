package io.zeph.cli.internal.input;

import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Where a replay's readings are, and how to understand them.
 *
 * @param zone of the times that name none
 * @param timeFormat the value of {@code --time-format}, if it was given
 */
public record InputOptions(
    Path readings,
    String idColumn,
    String timeColumn,
    @Nullable Path metadata,
    ZoneId zone,
    @Nullable String timeFormat) {}
