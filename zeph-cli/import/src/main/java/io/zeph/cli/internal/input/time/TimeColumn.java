package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.internal.plan.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a column's cells into instants, for one pass over its rows. */
public final class TimeColumn {
  public static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private static final LocalDateTime END_OF_TIME = LocalDateTime.of(10_000, 1, 1, 0, 0);

  /** Takes a row's owner, line and time cell. */
  public interface Visitor {
    void visit(String owner, long line, String cell);
  }

  private record OwnerTime(String owner, LocalDateTime wallClock) {}

  private final TimeSpelling spelling;
  private final TimeOptions options;
  private final boolean dailyTicks;
  private final Windows windows;
  private final @Nullable Consumer<Visitor> wholeColumn;
  private final RepeatedHours repeatedHours;
  private final Set<OwnerTime> seenOnce = new HashSet<>();
  private boolean orderKnown;
  private boolean sawEndOfDay;
  private boolean sawOffset;
  private boolean sawNoZone;
  private String lastCell = "";
  private @Nullable WrittenTime lastTime;

  /**
   * @param windows the query's, or else the ticks. They tell which day a date is, and whether it
   *     matters which of two equal times of day a row means.
   * @param wholeColumn shows all rows from the start, should an hour repeat; null for a pipe
   */
  public TimeColumn(
      TimeSpelling spelling,
      TimeOptions options,
      long tickMillis,
      Windows windows,
      @Nullable Consumer<Visitor> wholeColumn) {
    this.spelling = spelling;
    this.options = options;
    this.dailyTicks = tickMillis >= DAY_MILLIS;
    this.windows = windows;
    this.wholeColumn = wholeColumn;
    this.repeatedHours = new RepeatedHours(options.marksEnd());
  }

  /** A time that marks an end becomes the last millisecond before it. */
  public long millis(String owner, long line, String cell) {
    WrittenTime time = parse(cell);
    sawEndOfDay |= time.kind() == WrittenTime.Kind.END_OF_DAY;
    ZoneId written = time.zone();
    sawOffset |= written != null && !written.normalized().equals(ZoneOffset.UTC);
    sawNoZone |= written == null;
    if (wholeColumn == null) {
      repeatedHours.observe(owner, line, time.wallClock(), zoneOf(time));
    }
    long millis = instant(owner, line, time).toEpochMilli() - (marksEnd(time) ? 1 : 0);
    if (millis < 0) {
      throw outOfRange();
    }
    return millis;
  }

  /** Whether a cell said 24:00, as files do whose times mark the ends of intervals. */
  public boolean sawEndOfDay() {
    return sawEndOfDay;
  }

  /** Whether some cells named a zone other than UTC, and others none. */
  public boolean mixesZones() {
    return sawOffset && sawNoZone;
  }

  private Instant instant(String owner, long line, WrittenTime time) {
    LocalDateTime wallClock = time.wallClock();
    ZoneId zone = zoneOf(time);
    if (isDay(time)) {
      // A day need not have a midnight.
      return wallClock.toLocalDate().atStartOfDay(zoneOfDays()).toInstant();
    }
    ZoneOffsetTransition repeat = repeatedHours.repeating(wallClock, zone);
    if (repeat != null) {
      return repeated(owner, line, time, repeat);
    }
    ZoneOffsetTransition gap = zone.getRules().getTransition(wallClock);
    if (gap == null) {
      return wallClock.atZone(zone).toInstant();
    }
    boolean isEnd = marksEnd(time) || time.kind() == WrittenTime.Kind.END_OF_DAY;
    if (isEnd && wallClock.equals(gap.getDateTimeBefore())) {
      return gap.getInstant();
    }
    throw InvalidRowException.withAdvice(
        ("the time %s does not exist in %s, where the clocks skip it; if the file ignores summer"
                + " time, pass its offset, as in --time-zone=%s%s")
            .formatted(
                wallClock,
                zone,
                gap.getOffsetBefore().getId().replace("Z", "UTC"),
                wallClock.equals(gap.getDateTimeBefore())
                    ? ", and if its times end intervals, pass --time-marks end"
                    : ""));
  }

  private Instant repeated(String owner, long line, WrittenTime time, ZoneOffsetTransition repeat) {
    LocalDateTime wallClock = time.wallClock();
    Instant first = wallClock.toInstant(repeat.getOffsetBefore());
    Instant second = wallClock.toInstant(repeat.getOffsetAfter());
    RepeatedHours.Verdict verdict = verdict(owner, line);
    if (verdict == RepeatedHours.Verdict.FIRST || verdict == RepeatedHours.Verdict.SECOND) {
      return verdict == RepeatedHours.Verdict.FIRST ? first : second;
    }
    if (verdict == RepeatedHours.Verdict.UNKNOWN) {
      if (wallClock.equals(repeat.getDateTimeBefore())) {
        // No clock shows this time twice, though a meter may write it for the first hour's end.
        return second;
      }
      if (options.repeatedHour() != null) {
        return options.repeatedHour() == TimeOptions.Occurrence.FIRST ? first : second;
      }
      long shift = marksEnd(time) ? 1 : 0;
      if (second.toEpochMilli() - shift >= windows.at(first.toEpochMilli() - shift).end()) {
        throw InvalidRowException.withAdvice(
            ("the time %s comes twice in %s, and the order of the rows does not show which is"
                    + " meant; pass --repeated-hour first or --repeated-hour second")
                .formatted(wallClock, zoneOf(time)));
      }
    }
    OwnerTime key = new OwnerTime(owner, wallClock);
    if (seenOnce.add(key)) {
      return first;
    }
    seenOnce.remove(key);
    return second;
  }

  private RepeatedHours.Verdict verdict(String owner, long line) {
    if (wholeColumn == null) {
      return repeatedHours.verdictSoFar(owner);
    }
    if (!orderKnown) {
      wholeColumn.accept(this::observeOrder);
      repeatedHours.finish();
      orderKnown = true;
    }
    return repeatedHours.verdict(owner, line);
  }

  private void observeOrder(String owner, long line, String cell) {
    try {
      WrittenTime time = parse(cell);
      repeatedHours.observe(owner, line, time.wallClock(), zoneOf(time));
    } catch (InvalidRowException e) {
      // The fault is reported when the row is read.
    }
  }

  private boolean isDay(WrittenTime time) {
    return time.kind() == WrittenTime.Kind.DATE || (dailyTicks && spelling.hasOnlyMidnights());
  }

  /** A date names a day of the calendar, so it counts in the tick or window of that day. */
  private ZoneId zoneOfDays() {
    return dailyTicks || (spelling.hasOnlyDates() && windows.size().meanMillis() >= DAY_MILLIS)
        ? ZoneId.of(windows.zone())
        : options.zone();
  }

  private boolean marksEnd(WrittenTime time) {
    return options.marksEnd()
        && time.kind() != WrittenTime.Kind.INTERVAL
        && !spelling.hasOnlyDates();
  }

  private ZoneId zoneOf(WrittenTime time) {
    return Objects.requireNonNullElse(time.zone(), options.zone());
  }

  private WrittenTime parse(String cell) {
    // Neighbouring rows often share their time.
    if (lastTime == null || !cell.equals(lastCell)) {
      WrittenTime time = spelling.parse(cell);
      if (time.wallClock().getYear() < 1969 || !time.wallClock().isBefore(END_OF_TIME)) {
        throw outOfRange();
      }
      lastTime = time;
      lastCell = cell;
    }
    return lastTime;
  }

  private static InvalidRowException outOfRange() {
    return InvalidRowException.of("the time is not between the years 1970 and 9999");
  }
}
