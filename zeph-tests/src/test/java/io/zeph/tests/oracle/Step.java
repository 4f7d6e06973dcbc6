package io.zeph.tests.oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Tumbling windows of some hours, one week or one month, spelled both for Zeph and for SQLite's own
 * calendar.
 */
record Step(Unit unit, int size, int offsetHours, String zone) {
  static final List<String> ZONES =
      List.of("Europe/London", "Europe/Berlin", "America/New_York", "Australia/Sydney");

  enum Unit {
    HOURS,
    WEEKS,
    MONTHS
  }

  /** All that the test chooses from, of the windows that are made of whole ones of these. */
  List<Step> coarser() {
    if (unit != Unit.HOURS) {
      return List.of(this);
    }
    List<Step> all = new ArrayList<>();
    for (String other : size == 1 ? ZONES : List.of(zone)) {
      for (int moved : new int[] {-1, 0, 0, 1, 2}) {
        int offset = offsetHours + moved * size;
        IntStream.of(size, 2 * size, 3 * size, 24, 48)
            .filter(hours -> hours % size == 0)
            .forEach(hours -> all.add(new Step(Unit.HOURS, hours, offset, other)));
        if (24 % size == 0) {
          all.add(new Step(Unit.WEEKS, 1, offset, other));
          all.add(new Step(Unit.MONTHS, 1, offset, other));
        }
      }
    }
    all.removeIf(step -> Math.abs(step.offsetHours) >= step.leastHours());
    return all;
  }

  int leastHours() {
    return size
        * switch (unit) {
          case HOURS -> 1;
          case WEEKS -> 7 * 24;
          case MONTHS -> 28 * 24;
        };
  }

  /** The WINDOW clause for windows that are so many steps long. */
  String clause(int steps) {
    String offset = offsetHours == 0 ? "" : ", OFFSET %d HOURS".formatted(offsetHours);
    return steps == 1
        ? "WINDOW TUMBLING (SIZE %s%s)".formatted(length(1), offset)
        : "WINDOW HOPPING (SIZE %s, ADVANCE BY %s%s)".formatted(length(steps), length(1), offset);
  }

  /** An SQLite expression over the table {@code clock} that is the same throughout a window. */
  String key() {
    String moved = "(local - (%d) * 3600)".formatted(offsetHours);
    return switch (unit) {
      // The hour that the clocks repeat is two windows.
      case HOURS -> size == 1 ? "at" : "%s / %d".formatted(moved, size * 3600);
      case WEEKS -> "date(%s, 'unixepoch', 'weekday 0')".formatted(moved);
      case MONTHS -> "date(%s, 'unixepoch', 'start of month')".formatted(moved);
    };
  }

  private String length(int steps) {
    return unit == Unit.HOURS && size % 24 == 0
        ? (steps * size / 24) + " DAYS"
        : (steps * size) + " " + unit;
  }
}
