package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cells that hold a start and an end. Most are plain to see, but in {@code 01:00-02:00} the end
 * could be an offset from UTC, so the whole column is observed first.
 */
final class Intervals {
  /** What follows the dash in such a cell. */
  enum Dash {
    INTERVAL,
    OFFSET
  }

  private static final Pattern TWO_WAYS =
      Pattern.compile(
          "(?<lead>[T\\h])(?<from>\\d\\d?)(?:[:.]?(?<fromMinute>\\d\\d))?(?<dash>\\h?-)"
              + "(?<to>\\d\\d?)(?:[:.]?(?<toMinute>\\d\\d))?$");
  private static final Pattern PLAIN =
      Pattern.compile(
          "(?i)(?<start>.*?\\d:\\d\\d(?<startRest>.*?))"
              + "(?:\\h(?:-|to)\\h|\\h?[–—]\\h?|/(?=\\d{4}-)|-(?=\\d\\d?:\\d\\d(?::\\d\\d$|\\h?[ap]m)))"
              + ".*?\\d:\\d\\d(?<endRest>.*)");
  private static final Pattern SECONDS = Pattern.compile("[\\d:.,]*");
  private static final int DAY = 24 * 60;
  private static final int WESTERNMOST_OFFSET = 12 * 60;
  private static final int LONGEST_ACROSS_MIDNIGHT = 3 * 60;

  /** For each end in minutes, the first start that came with it. */
  private final Map<Integer, Integer> starts = new HashMap<>();

  private @Nullable Dash given;
  private boolean sawOnlyInterval;
  private boolean sawOnlyOffset;
  private boolean sawOtherStartAndEnd;

  void settle(Dash meaning) {
    given = meaning;
  }

  boolean isSettled() {
    return given != null;
  }

  void observe(String cell) {
    Matcher parts = twoWays(cell);
    if (parts == null) {
      return;
    }
    int from = minutes(parts, "from");
    int to = minutes(parts, "to");
    sawOtherStartAndEnd |=
        !sawOtherStartAndEnd
            && !starts.isEmpty()
            && !starts.containsKey(to)
            && !starts.containsValue(from);
    // Intervals that share their end would overlap.
    sawOnlyOffset |=
        starts.computeIfAbsent(to, unused -> from) != from
            || (to <= from && to + DAY - from > LONGEST_ACROSS_MIDNIGHT);
    sawOnlyInterval |= to > WESTERNMOST_OFFSET || to % 30 != 0;
  }

  /** The cell up to its interval's end, or null if it holds one time. */
  @Nullable String startOf(String cell) {
    Matcher parts = twoWays(cell);
    if (parts != null) {
      return meaning(parts) == Dash.INTERVAL ? cell.substring(0, parts.start("dash")) : null;
    }
    if (cell.indexOf(':') == cell.lastIndexOf(':')) {
      return null;
    }
    parts = PLAIN.matcher(cell);
    if (!parts.matches()) {
      return null;
    }
    if (SECONDS.matcher(parts.group("startRest")).matches()
        && !SECONDS.matcher(parts.group("endRest")).matches()) {
      // A zone or PM stands after the end alone, and the start would lose it.
      throw CalendarTimes.unknownSpelling();
    }
    return parts.group("start");
  }

  private Dash meaning(Matcher parts) {
    if (given != null) {
      return given;
    }
    // With a T it is ISO 8601, unless the would-be offset moves along with the time.
    boolean iso = parts.group("lead").equals("T") && !sawOtherStartAndEnd;
    if (!sawOnlyInterval && (sawOnlyOffset || iso)) {
      return Dash.OFFSET;
    }
    throw InvalidRowException.withAdvice(
        "the time is ambiguous: what follows its dash could be an interval's end or an offset from"
            + " UTC; pass --time-format interval or --time-format offset");
  }

  private static @Nullable Matcher twoWays(String cell) {
    // Most cells have no dash so close to their end.
    if (cell.indexOf('-', cell.length() - "-00:00".length()) < 0) {
      return null;
    }
    Matcher parts = TWO_WAYS.matcher(cell);
    return parts.find() && (parts.group("fromMinute") == null) == (parts.group("toMinute") == null)
        ? parts
        : null;
  }

  private static int minutes(Matcher parts, String hour) {
    String minute = Objects.requireNonNullElse(parts.group(hour + "Minute"), "0");
    return 60 * Integer.parseInt(parts.group(hour)) + Integer.parseInt(minute);
  }
}
