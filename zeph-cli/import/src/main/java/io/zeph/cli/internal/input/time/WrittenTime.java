package io.zeph.cli.internal.input.time;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** A time as a cell has it: on a wall clock, in the zone that the cell names, if it names one. */
public record WrittenTime(LocalDateTime wallClock, @Nullable ZoneId zone, Kind kind) {
  /** How the cell wrote it. */
  public enum Kind {
    /** With a time of day. */
    TIME,
    /** Without one. */
    DATE,
    /** As 24:00 of the day before. */
    END_OF_DAY,
    /** As the start of an interval. */
    INTERVAL
  }

  static WrittenTime of(LocalDateTime wallClock, @Nullable ZoneId zone) {
    return new WrittenTime(wallClock, zone, Kind.TIME);
  }

  static WrittenTime of(LocalDate date) {
    return new WrittenTime(date.atStartOfDay(), null, Kind.DATE);
  }

  /** Spreadsheets and databases write a date this way. */
  boolean isLocalMidnight() {
    return zone == null && wallClock.toLocalTime().equals(LocalTime.MIDNIGHT);
  }
}
