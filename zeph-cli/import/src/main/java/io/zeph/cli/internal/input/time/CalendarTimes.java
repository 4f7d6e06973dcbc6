package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.time.LocalDate;
import java.time.LocalDateTime;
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
  private static final String YEAR = "(?<year>\\d{4}(?!\\d)|\\d\\d(?![\\d:]))";

  /** The dates whose order is plain to see. */
  private static final List<Pattern> PLAIN_DATES =
      Stream.of(
              "(?<year>\\d{4})[-/.](?<month>\\d\\d?|[a-z]{3,9})[-/.](?<day>\\d\\d?)(?!\\d)",
              "(?<year>\\d{4}) ?[年년] ?(?<month>\\d\\d?) ?[月월] ?(?<day>\\d\\d?) ?[日일]",
              "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?!\\d)",
              WEEKDAY + DAY + "[-/ ]?" + MONTH + "(?:[-/ ]|, )?" + YEAR,
              WEEKDAY + MONTH + "[-/ ]" + DAY + "(?:[-/ ]|, ?)" + YEAR)
          .map(date -> Pattern.compile(date, Pattern.CASE_INSENSITIVE))
          .toList();

  /** As C's ctime, Java's Date and the date command write it, with the year at the end. */
  private static final Pattern YEAR_AFTER_TIME =
      Pattern.compile(
          "(?<date>" + WEEKDAY + "[a-z]{3} \\d\\d?)(?<time> \\d\\d?:\\d\\d.*)(?<year> \\d{4})",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "(?:T|_|:|,? (?:at )?|(?: - |-)(?=\\d\\d?:))(?<hour>\\d\\d?)(?:[:.h]?(?<minute>\\d\\d)"
              + "(?:[:.]?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})\\d*)?)?)?"
              + " ?(?:(?<half>[ap])\\.?m\\.?(?![a-z]))?(?:Uhr)?(?<zone>\\D.*|)",
          Pattern.CASE_INSENSITIVE);

  /** After an offset, JavaScript and Go add the zone's name, and Go its monotonic clock. */
  private static final Pattern OFFSET =
      Pattern.compile(
          "(?:UTC|GMT)?(?<offset>[-+]\\d\\d?(?::\\d\\d)?|[-+]\\d{4})"
              + "(?:\\[[\\w/+-]+]| \\(.*\\)| [a-z]{3,5}| [-+]\\d{2,4}| [a-z]+/[\\w/+-]+)?"
              + "(?: m=[-+][\\d.]+)?",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern ZONE_NAME =
      Pattern.compile(
          "(?i:z)(?:\\[[\\w/+-]+])?|[\\[(]?(?:(?<name>[A-Z]{2,5}|utc|gmt)"
              + "|(?<region>[A-Z][a-z]+/[\\w/+-]+|US/\\w+))[\\])]?");
  private static final Pattern SPACES = Pattern.compile("\\h+");

  /** POSIX's rule for years of two digits. */
  private static final int FIRST_SHORT_YEAR = 1969;

  private CalendarTimes() {}

  static WrittenTime parse(String cell, DateOrder order, ZoneId userZone) {
    String text = SPACES.matcher(cell).replaceAll(" ");
    Matcher yearAtEnd = YEAR_AFTER_TIME.matcher(text);
    if (yearAtEnd.matches()) {
      text = yearAtEnd.group("date") + yearAtEnd.group("year") + yearAtEnd.group("time");
    }
    for (Pattern spelling : PLAIN_DATES) {
      Matcher date = spelling.matcher(text);
      if (date.lookingAt()) {
        return at(date(date, "month", "day"), text.substring(date.end()), userZone);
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
        text.substring(date.end()),
        userZone);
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

  private static WrittenTime at(LocalDate date, String timeOfDay, ZoneId userZone) {
    if (timeOfDay.isEmpty()) {
      return WrittenTime.of(date);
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
    LocalDateTime wallClock =
        endOfDay ? date.plusDays(1).atStartOfDay() : date.atTime(hour, minute, second, nano);
    return new WrittenTime(
        wallClock,
        zone(time.group("zone").strip(), wallClock, userZone),
        endOfDay ? WrittenTime.Kind.END_OF_DAY : WrittenTime.Kind.TIME);
  }

  private static int hour(Matcher time) {
    int hour = number(time, "hour");
    String half = time.group("half");
    if (half == null) {
      return hour;
    }
    if (hour > 12) {
      throw InvalidRowException.of("the time has AM or PM after an hour above 12");
    }
    return hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
  }

  private static @Nullable ZoneId zone(String text, LocalDateTime wallClock, ZoneId userZone) {
    if (text.isEmpty()) {
      return null;
    }
    Matcher offset = OFFSET.matcher(text);
    if (offset.matches()) {
      return ZoneOffset.of(offset.group("offset").replaceFirst("^(.)(\\d:)", "$10$2"));
    }
    Matcher named = ZONE_NAME.matcher(text);
    if (!named.matches()) {
      throw unknownSpelling();
    }
    if (named.group("region") != null) {
      return ZoneId.of(named.group("region"));
    }
    return ZoneNames.offset(
        Objects.requireNonNullElse(named.group("name"), "Z"), wallClock, userZone);
  }

  private static int number(Matcher match, String group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }

  static InvalidRowException unknownSpelling() {
    return InvalidRowException.withAdvice(
        "the time is not in a known spelling, such as 2024-01-31 18:30; --time-format takes a"
            + " pattern for others, such as 'yy-MM-dd HH:mm'");
  }
}
