package io.zeph.cli.internal.input;

import io.zeph.shared.internal.plan.Windows;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a column's cells into instants. */
final class TimeColumn {
  private static final LocalDateTime END_OF_TIME = LocalDateTime.of(10_000, 1, 1, 0, 0);

  private record Occurrence(String owner, LocalDateTime wallClock) {}

  private final TimeFormat format;
  private final ZoneId defaultZone;
  private final Windows windows;
  private final Set<Occurrence> seenOnce = new HashSet<>();
  private String lastCell = "";
  private @Nullable WrittenTime lastTime;

  /** The windows tell whether it matters which of two equal times of day a row means. */
  TimeColumn(TimeFormat format, ZoneId defaultZone, Windows windows) {
    this.format = format;
    this.defaultZone = defaultZone;
    this.windows = windows;
  }

  long millis(String owner, String cell) {
    WrittenTime time = parse(cell);
    LocalDateTime wallClock = time.wallClock();
    if (wallClock.getYear() < 1969 || !wallClock.isBefore(END_OF_TIME)) {
      throw outOfRange();
    }
    ZoneId zone = Objects.requireNonNullElse(time.zone(), defaultZone);
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(wallClock);
    if (offsets.isEmpty()) {
      throw new InvalidRowException(
          "the time " + wallClock + " does not exist in " + zone + ", where the clocks skip it");
    }
    long millis = wallClock.toInstant(offsets.get(0)).toEpochMilli();
    if (millis < 0) {
      throw outOfRange();
    }
    if (offsets.size() == 1) {
      return millis;
    }
    long later = wallClock.toInstant(offsets.get(1)).toEpochMilli();
    if (later >= windows.at(millis).end()) {
      throw new InvalidRowException(
          "the time "
              + wallClock
              + " is ambiguous: it comes twice in "
              + zone
              + ", in different windows; write it with its UTC offset");
    }
    return seenOnce.add(new Occurrence(owner, wallClock)) ? millis : later;
  }

  private WrittenTime parse(String cell) {
    if (Cells.isMissing(cell)) {
      throw new InvalidRowException("the time is missing");
    }
    // Neighbouring rows often share their time.
    if (lastTime == null || !cell.equals(lastCell)) {
      try {
        lastTime = format.parse(cell);
      } catch (DateTimeException e) {
        throw new InvalidRowException(
            "the time names a date, time of day or zone that does not exist");
      }
      lastCell = cell;
    }
    return lastTime;
  }

  private static InvalidRowException outOfRange() {
    return new InvalidRowException("the time is not between the years 1970 and 9999");
  }
}
