package io.zeph.cli.internal.input;

import java.time.DateTimeException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A way of writing times. */
interface TimeFormat {
  /** Throws {@link InvalidRowException} or {@link DateTimeException} if the cell is not one. */
  WrittenTime parse(String cell);

  /** Reads the value of {@code --time-format}: a name, or a pattern. */
  static TimeFormat named(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "day-first", "dmy" -> any(DateOrder.DAY_FIRST);
      case "month-first", "mdy" -> any(DateOrder.MONTH_FIRST);
      case "epoch-seconds" -> cell -> NumericTimes.epoch(cell, TimeUnit.SECONDS);
      case "epoch-millis" -> cell -> NumericTimes.epoch(cell, TimeUnit.MILLISECONDS);
      case "spreadsheet" -> NumericTimes::spreadsheet;
      default -> new TimePattern(name);
    };
  }

  /** Every spelling that needs no more explanation than the order of day and month. */
  static TimeFormat any(DateOrder order) {
    return cell ->
        NumericTimes.isNumber(cell) ? NumericTimes.bySize(cell) : CalendarTimes.parse(cell, order);
  }
}
