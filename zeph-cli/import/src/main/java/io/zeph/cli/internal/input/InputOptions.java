package io.zeph.cli.internal.input;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a replay's readings are, and how to understand them.
 *
 * @param defaultMetadata canonical values for the owners that have none of their own
 * @param zone of the times that name none
 * @param timeFormat the value of {@code --time-format}, if it was given
 */
public record InputOptions(
    Path readings,
    String idColumn,
    String timeColumn,
    @Nullable Path metadata,
    Map<String, String> defaultMetadata,
    ZoneId zone,
    @Nullable String timeFormat) {}
