package io.zeph.cli.internal.input;

import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times that are written as a date, and perhaps a time of day and a zone. */
final class CalendarTimes {
  /** With hyphens, a short year could as well stand first, so it is not taken. */
  static final Pattern YEAR_LAST =
      Pattern.compile(
          "(?!\\d\\d-\\d\\d?-\\d\\d(?!\\d))(?<first>\\d\\d?)(?<mark>[-/.]) ?(?<second>\\d\\d?)"
              + "\\k<mark> ?(?<year>\\d{4}|\\d\\d)(?!\\d)");

  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?";
  private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?";
  private static final String MONTH = "(?<month>[a-z]{3,9})\\.?";
  private static final String YEAR = "(?<year>\\d{4}|\\d\\d)(?![\\d:])";

  /** The dates whose order is plain to see. */
  private static final List<Pattern> PLAIN_DATES =
      Stream.of(
              "(?<year>\\d{4})[-/.](?<month>\\d\\d?|[a-z]{3,9})[-/.](?<day>\\d\\d?)(?!\\d)",
              "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?!\\d)",
              WEEKDAY + DAY + "[-/ ]?" + MONTH + "(?:[-/ ]|, )?" + YEAR,
              WEEKDAY + MONTH + "[-/ ]" + DAY + "(?:[-/ ]|, ?)" + YEAR)
          .map(date -> Pattern.compile(date, Pattern.CASE_INSENSITIVE))
          .toList();

  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "(?:T|_|,? (?:at )?)(?<hour>\\d\\d?)(?:[:.]?(?<minute>\\d\\d)"
              + "(?:[:.]?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?"
              + " ?(?:(?<half>[ap])\\.?m\\.?)?"
              + " ?(?:(?<utc>Z|UTC|GMT)?(?<offset>[-+]\\d\\d?(?::\\d\\d)?|[-+]\\d{4})?)"
              + "(?:\\[(?<region>[\\w/+-]+)])?",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern SPACES = Pattern.compile("\\h+");

  /** POSIX's rule for years of two digits. */
  private static final int FIRST_SHORT_YEAR = 1969;

  private CalendarTimes() {}

  static WrittenTime parse(String cell, DateOrder order) {
    String text = SPACES.matcher(cell).replaceAll(" ");
    for (Pattern spelling : PLAIN_DATES) {
      Matcher date = spelling.matcher(text);
      if (date.lookingAt()) {
        return at(date(date, "month", "day"), text.substring(date.end()));
      }
    }
    Matcher date = YEAR_LAST.matcher(text);
    if (!date.lookingAt()) {
      throw unknownSpelling();
    }
    return at(
        order == DateOrder.DAY_FIRST
            ? date(date, "second", "first")
            : date(date, "first", "second"),
        text.substring(date.end()));
  }

  private static LocalDate date(Matcher date, String monthGroup, String dayGroup) {
    int year = Integer.parseInt(date.group("year"));
    if (date.group("year").length() == 2) {
      year = FIRST_SHORT_YEAR + Math.floorMod(year - FIRST_SHORT_YEAR, 100);
    }
    return LocalDate.of(year, month(date.group(monthGroup)), number(date, dayGroup));
  }

  private static Month month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Month.of(Integer.parseInt(text));
    }
    return Arrays.stream(Month.values())
        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(CalendarTimes::unknownSpelling);
  }

  private static WrittenTime at(LocalDate date, String timeOfDay) {
    if (timeOfDay.isEmpty()) {
      return new WrittenTime(date.atStartOfDay(), null);
    }
    Matcher time = TIME_OF_DAY.matcher(timeOfDay);
    if (!time.matches()) {
      throw unknownSpelling();
    }
    int hour = hour(time);
    int minute = number(time, "minute");
    int second = number(time, "second");
    String fraction = Objects.requireNonNullElse(time.group("fraction"), "");
    int nano = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    boolean endOfDay = hour == 24 && minute == 0 && second == 0 && nano == 0;
    return new WrittenTime(
        endOfDay ? date.plusDays(1).atStartOfDay() : date.atTime(hour, minute, second, nano),
        zone(time));
  }

  private static int hour(Matcher time) {
    int hour = number(time, "hour");
    String half = time.group("half");
    if (half == null) {
      return hour;
    }
    if (hour > 12) {
      throw new InvalidRowException("the time has AM or PM after an hour above 12");
    }
    return hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
  }

  private static @Nullable ZoneId zone(Matcher time) {
    if (time.group("offset") != null) {
      return ZoneOffset.of(time.group("offset").replaceFirst("^(.)(\\d:)", "$10$2"));
    }
    if (time.group("utc") != null) {
      return ZoneOffset.UTC;
    }
    return time.group("region") == null ? null : ZoneId.of(time.group("region"));
  }

  private static int number(Matcher match, String group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }

  private static InvalidRowException unknownSpelling() {
    return new InvalidRowException(
        "the time is not in a known spelling, such as 2024-01-31 18:30; --time-format takes a"
            + " pattern for others");
  }
}
