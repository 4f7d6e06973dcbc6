package io.zeph.cli.internal.input;

import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** A time as a cell has it: on a wall clock, in the zone that the cell names, if it names one. */
record WrittenTime(LocalDateTime wallClock, @Nullable ZoneId zone) {}
