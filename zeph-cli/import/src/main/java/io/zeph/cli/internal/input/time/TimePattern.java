package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.InvalidInputException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The user's own pattern, in the letters of Java or of strftime. */
final class TimePattern implements TimeFormat {
  private static final Map<String, String> STRFTIME =
      Map.ofEntries(
          Map.entry("%Y", "uuuu"),
          Map.entry("%y", "uu"),
          Map.entry("%m", "MM"),
          Map.entry("%b", "MMM"),
          Map.entry("%B", "MMMM"),
          Map.entry("%d", "dd"),
          Map.entry("%e", "d"),
          Map.entry("%j", "DDD"),
          Map.entry("%a", "EEE"),
          Map.entry("%A", "EEEE"),
          Map.entry("%H", "HH"),
          Map.entry("%I", "hh"),
          Map.entry("%p", "a"),
          Map.entry("%M", "mm"),
          Map.entry("%S", "ss"),
          Map.entry("%f", "SSSSSS"),
          Map.entry("%z", "[XXX][XX]"),
          Map.entry("%Z", "z"),
          Map.entry("%F", "uuuu-MM-dd"),
          Map.entry("%T", "HH:mm:ss"));
  private static final Pattern STRFTIME_PART = Pattern.compile("%-?.?|[^%]+");
  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2024, 1, 31, 18, 30, 0, 0, ZoneOffset.UTC);

  private final String pattern;
  private final DateTimeFormatter exact;

  /** Takes 4 for 04, but may cut numbers that stand side by side in the wrong place. */
  private final DateTimeFormatter lenient;

  TimePattern(String pattern) {
    this.pattern = pattern;
    try {
      String letters = pattern.contains("%") ? fromStrftime(pattern) : fromJava(pattern);
      exact = formatter(new DateTimeFormatterBuilder(), letters);
      lenient = formatter(new DateTimeFormatterBuilder().parseLenient(), letters);
      parse(exact.format(SAMPLE));
    } catch (IllegalArgumentException | DateTimeException | InvalidRowException e) {
      throw new InvalidInputException(
          "--time-format '"
              + pattern
              + "' does not describe a date and time; give a pattern such as 'dd/MM/yyyy HH:mm'"
              + " or '%d/%m/%Y %H:%M', or day-first, month-first, epoch-seconds, epoch-millis,"
              + " spreadsheet, interval or offset");
    }
  }

  @Override
  public WrittenTime parse(String cell) {
    TemporalAccessor fields = fields(cell);
    LocalTime time = fields.query(TemporalQueries.localTime());
    if (time == null
        && Arrays.stream(ChronoField.values())
            .anyMatch(f -> f.isTimeBased() && fields.isSupported(f))) {
      throw InvalidRowException.withAdvice("--time-format leaves the time of day open");
    }
    LocalDate date = LocalDate.from(fields);
    // An offset is exact, where a zone's name leaves a repeated hour open.
    ZoneId zone = fields.query(TemporalQueries.offset());
    if (zone == null) {
      zone = fields.query(TemporalQueries.zoneId());
    }
    return time == null && zone == null
        ? WrittenTime.of(date)
        : WrittenTime.of(date.atTime(time == null ? LocalTime.MIDNIGHT : time), zone);
  }

  private TemporalAccessor fields(String cell) {
    try {
      return exact.parse(cell);
    } catch (DateTimeParseException notExact) {
      try {
        return lenient.parse(cell);
      } catch (DateTimeParseException e) {
        throw InvalidRowException.withAdvice(
            "the time does not fit --time-format '" + pattern + "'");
      }
    }
  }

  private static DateTimeFormatter formatter(DateTimeFormatterBuilder builder, String letters) {
    return builder
        .parseCaseInsensitive()
        .appendPattern(letters)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** Beside a month, nobody means Java's week-based year and day of the year. */
  private static String fromJava(String pattern) {
    return pattern.contains("M") ? pattern.replace("YY", "yy").replace("DD", "dd") : pattern;
  }

  private static String fromStrftime(String pattern) {
    StringBuilder letters = new StringBuilder();
    for (Matcher part = STRFTIME_PART.matcher(pattern); part.find(); ) {
      String text = part.group();
      String field = STRFTIME.get(text.replace("%-", "%"));
      if (field == null && text.startsWith("%")) {
        throw new IllegalArgumentException("unknown field " + text);
      }
      letters.append(field != null ? field : "'" + text.replace("'", "''") + "'");
    }
    return letters.toString();
  }
}
