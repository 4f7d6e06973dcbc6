package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.InvalidInputException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How one column writes its times. What a single cell leaves open is settled by {@code
 * --time-format}, or else by all the cells that were observed.
 */
public final class TimeSpelling {
  private static final int MAX_LENGTH = 200;
  private static final Pattern MIDNIGHT =
      Pattern.compile("(?i)[T ](0?0:00(:00(\\.0+)?)?|12:00(:00)?\\hAM)$");

  /** The day that spreadsheets and databases put before a time of day that has none. */
  private static final Pattern NO_DAY =
      Pattern.compile(
          "^(1899-12-3[01]|12/3[01]/1899|3[01][./]12[./]1899|1900-01-01|1970-01-01)[T ]");

  private final ZoneId zone;
  private final DateOrderSurvey dates;
  private final Intervals intervals = new Intervals();
  private @Nullable DateOrder givenOrder;
  private @Nullable TimeFormat givenFormat;
  private boolean sawTime;
  private boolean sawZone;
  private boolean onlyDates = true;
  private boolean onlyMidnights = true;
  private String lastObserved = "";

  public TimeSpelling(String file, TimeOptions options) {
    zone = options.zone();
    dates = new DateOrderSurvey(file);
    options.formats().forEach(this::follow);
    if (options.formats().size() > (givenFormat == null && givenOrder != null ? 2 : 1)
        || (options.formats().size() == 2 && !intervals.isSettled())) {
      throw new InvalidInputException(
          "--time-format goes twice only as day-first or month-first, with interval or offset");
    }
  }

  /** One cell from a date column's and a time column's. */
  public String join(String date, String time) {
    boolean patterned = givenFormat instanceof TimePattern;
    return patterned
        ? date + " " + time
        : MIDNIGHT.matcher(date).replaceFirst("") + " " + NO_DAY.matcher(time).replaceFirst("");
  }

  public void observe(long line, String cell) {
    // Neighbouring rows often share their time.
    if (cell.equals(lastObserved) || cell.length() > MAX_LENGTH) {
      return;
    }
    lastObserved = cell;
    dates.observe(line, cell);
    intervals.observe(cell);
    if (onlyMidnights) {
      noteTimeOfDay(cell);
    }
  }

  /**
   * Reads one cell.
   *
   * @throws InvalidRowException if the cell holds no time
   * @throws InvalidInputException if the order of day and month is open
   */
  public WrittenTime parse(String cell) {
    if (cell.length() > MAX_LENGTH || cell.chars().noneMatch(Character::isDigit)) {
      throw InvalidRowException.of("the time's cell holds no time");
    }
    try {
      return givenFormat != null
          ? givenFormat.parse(cell)
          : parse(cell, givenOrder != null ? givenOrder : dates.settle());
    } catch (DateTimeException e) {
      throw InvalidRowException.of(
          "the time names a date, time of day or zone that does not exist");
    }
  }

  /** Whether the cells so far had dates, and none a time of day. */
  public boolean hasOnlyDates() {
    return sawTime && onlyDates;
  }

  /** Whether the cells so far had dates, and none a zone or a time other than midnight. */
  public boolean hasOnlyMidnights() {
    return sawTime && onlyMidnights;
  }

  /** Whether a column's name has a zone other than UTC, which its first times of day lack. */
  public boolean needsZoneOf(String column) {
    return sawTime && !sawZone && !onlyDates && ZoneNames.isNamedIn(column);
  }

  private WrittenTime parse(String cell, DateOrder order) {
    if (NumericTimes.isNumber(cell)) {
      return NumericTimes.bySize(cell);
    }
    String start = intervals.startOf(cell);
    WrittenTime time = CalendarTimes.parse(start == null ? cell : start, order, zone);
    return start == null
        ? time
        : new WrittenTime(time.wallClock(), time.zone(), WrittenTime.Kind.INTERVAL);
  }

  private void noteTimeOfDay(String cell) {
    // The order is not known yet, and has no bearing on the time of day.
    for (DateOrder order : DateOrder.values()) {
      try {
        WrittenTime time = givenFormat != null ? givenFormat.parse(cell) : parse(cell, order);
        sawTime = true;
        sawZone |= time.zone() != null;
        onlyDates &= time.kind() == WrittenTime.Kind.DATE;
        onlyMidnights &= time.isLocalMidnight();
      } catch (InvalidRowException | DateTimeException e) {
        // The fault is reported when the row is read.
      }
    }
  }

  private void follow(String format) {
    switch (format.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "day-first", "dmy" -> givenOrder = DateOrder.DAY_FIRST;
      case "month-first", "mdy" -> givenOrder = DateOrder.MONTH_FIRST;
      case "interval" -> intervals.settle(Intervals.Dash.INTERVAL);
      case "offset" -> intervals.settle(Intervals.Dash.OFFSET);
      case "epoch-seconds" -> givenFormat = cell -> NumericTimes.epoch(cell, TimeUnit.SECONDS);
      case "epoch-millis" -> givenFormat = cell -> NumericTimes.epoch(cell, TimeUnit.MILLISECONDS);
      case "epoch-nanos" -> givenFormat = cell -> NumericTimes.epoch(cell, TimeUnit.NANOSECONDS);
      case "dotnet-ticks" -> givenFormat = NumericTimes::dotNetTicks;
      case "spreadsheet" -> givenFormat = NumericTimes::spreadsheet;
      default -> givenFormat = new TimePattern(format);
    }
  }
}
