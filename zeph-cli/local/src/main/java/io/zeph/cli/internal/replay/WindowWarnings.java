package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.input.InputReport;
import io.zeph.cli.internal.input.SortedReadings;
import io.zeph.query.internal.sql.Bound;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Windows;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Tells the user where windows do not start or end as the query's text suggests. */
final class WindowWarnings {
  private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

  private WindowWarnings() {}

  static List<String> of(Bound query, SortedReadings readings, Period period) {
    Windows windows = query.windows().step();
    ZoneId zone = ZoneId.of(windows.zone());
    List<String> warnings = new ArrayList<>();
    Long start = query.startMillis();
    long before = start == null ? 0 : count(readings, start, period.fromMillis());
    if (start != null && before > 0) {
      warnings.add(
          ("the first window starts on %s, after START_TIME, which leaves %s outside; to take them"
                  + " in, write START_TIME = '%s'")
              .formatted(
                  withWeekday(period.fromMillis(), zone),
                  InputReport.counted(before, "reading"),
                  text(windows.at(start).start(), zone)));
    }
    Long end = query.endMillis();
    long after = end == null ? 0 : count(readings, period.untilMillis(), end);
    if (end != null && after > 0) {
      warnings.add(
          ("the last window ends on %s, before END_TIME, which leaves %s outside; to take them in,"
                  + " write END_TIME = '%s'")
              .formatted(
                  withWeekday(period.untilMillis(), zone),
                  InputReport.counted(after, "reading"),
                  text(windows.at(end).end(), zone)));
    }
    if (windows.isPlain() && windows.size().amount() % WEEK_MILLIS == 0) {
      warnings.add(
          "windows of whole weeks start on Thursdays, as 1970 did, and the first on "
              + withWeekday(period.fromMillis(), zone)
              + ". For weeks from Monday, write SIZE 1 WEEK");
    }
    return warnings;
  }

  private static long count(SortedReadings readings, long fromMillis, long untilMillis) {
    try (LongStream times = readings.times(owner -> true)) {
      return times.takeWhile(time -> time < untilMillis).filter(time -> time >= fromMillis).count();
    }
  }

  private static String withWeekday(long millis, ZoneId zone) {
    DayOfWeek day = Instant.ofEpochMilli(millis).atZone(zone).getDayOfWeek();
    return day.getDisplayName(TextStyle.FULL, Locale.US) + " " + text(millis, zone);
  }

  private static String text(long millis, ZoneId zone) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), zone);
    return time.toLocalTime().equals(LocalTime.MIDNIGHT)
        ? time.toLocalDate().toString()
        : time.toLocalDate() + " " + time.toLocalTime();
  }
}
