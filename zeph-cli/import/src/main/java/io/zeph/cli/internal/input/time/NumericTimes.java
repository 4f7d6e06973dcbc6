package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Times that are written as one number. */
final class NumericTimes {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d{1,20}([.,]\\d{0,20})?([eE][-+]?\\d{1,2})?");

  /** As counts since the epoch these would lie in 1970, 1976 or the 27th century. */
  private static final Pattern PACKED = Pattern.compile("(19|20)\\d{6}(\\d{4}|\\d{6})?");

  private static final DateTimeFormatter PACKED_FORMAT =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmss", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final String MONTH_DAY_HOUR =
      "(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])";

  /** As counts these would lie before 1980 or after 2032, which is possible, but less likely. */
  private static final List<Map.Entry<Pattern, String>> OTHER_PACKINGS =
      List.of(
          Map.entry(Pattern.compile("(199|20[0-3])\\d" + MONTH_DAY_HOUR), "yyyyMMddHH"),
          Map.entry(Pattern.compile("[23]\\d" + MONTH_DAY_HOUR + "[0-5]\\d"), "yyMMddHHmm"),
          Map.entry(Pattern.compile("[12]\\d" + MONTH_DAY_HOUR + "([0-5]\\d){2}"), "yyMMddHHmmss"),
          Map.entry(Pattern.compile("20\\d\\d" + MONTH_DAY_HOUR + "\\d{7}"), "yyyyMMddHHmmssSSS"));

  /** .NET's ticks of our years, which as nanoseconds would lie around 1990. */
  private static final Pattern DOT_NET_TICKS = Pattern.compile("6[2-4]\\d{16}");

  private static final int PACKED_LENGTH = 14;
  private static final int DATE_LENGTH = 8;

  /** A spreadsheet shows, and saves, six digits of a long number. */
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d{1,5})?E\\+\\d\\d");

  /**
   * Nine to eleven digits of seconds reach from 1973 to 5138, and each finer unit has three more.
   */
  private static final int LEAST_DIGITS = 9;

  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);
  private static final LocalDateTime SPREADSHEET_ZERO = LocalDateTime.of(1899, 12, 30, 0, 0);
  private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);

  private NumericTimes() {}

  static boolean isNumber(String cell) {
    return NUMBER.matcher(cell).matches();
  }

  /** Takes the only unit in which the number is a time of our era. */
  static WrittenTime bySize(String cell) {
    if (PACKED.matcher(cell).matches()) {
      String padded = cell + "0".repeat(PACKED_LENGTH - cell.length());
      LocalDateTime time = LocalDateTime.parse(padded, PACKED_FORMAT);
      return cell.length() == DATE_LENGTH
          ? WrittenTime.of(time.toLocalDate())
          : WrittenTime.of(time, null);
    }
    requireNoOtherPacking(cell);
    if (DOT_NET_TICKS.matcher(cell).matches()) {
      throw InvalidRowException.withAdvice(
          "the time is ambiguous: it could count from 1970 or from the year 1; pass --time-format"
              + " epoch-nanos or dotnet-ticks");
    }
    BigDecimal number = number(cell);
    int digits = number.precision() - number.scale();
    if (digits < LEAST_DIGITS) {
      throw InvalidRowException.withAdvice(
          "the time is a number too small to show its unit; pass --time-format epoch-seconds,"
              + " epoch-millis or spreadsheet");
    }
    return epoch(cell, UNITS.get(Math.min((digits - LEAST_DIGITS) / 3, UNITS.size() - 1)));
  }

  static WrittenTime epoch(String cell, TimeUnit unit) {
    BigDecimal millis = number(cell).multiply(BigDecimal.valueOf(unit.toNanos(1))).movePointLeft(6);
    Instant time = Instant.ofEpochMilli(whole(millis, RoundingMode.FLOOR));
    return WrittenTime.of(LocalDateTime.ofInstant(time, ZoneOffset.UTC), ZoneOffset.UTC);
  }

  /** Tenths of a microsecond since the year 1, on a wall clock. */
  static WrittenTime dotNetTicks(String cell) {
    long millis = whole(number(cell).movePointLeft(4), RoundingMode.FLOOR);
    return WrittenTime.of(LocalDateTime.of(1, 1, 1, 0, 0).plus(millis, ChronoUnit.MILLIS), null);
  }

  /** Days as a spreadsheet counts them. Their fractions are rounded, so seconds are too. */
  static WrittenTime spreadsheet(String cell) {
    // A date column and a time column add up.
    BigDecimal days =
        Arrays.stream(cell.split(" ", 2))
            .map(NumericTimes::number)
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    LocalDateTime time =
        SPREADSHEET_ZERO.plusSeconds(whole(days.multiply(SECONDS_PER_DAY), RoundingMode.HALF_UP));
    return cell.chars().allMatch(Character::isDigit)
        ? WrittenTime.of(time.toLocalDate())
        : WrittenTime.of(time, null);
  }

  private static void requireNoOtherPacking(String cell) {
    for (Map.Entry<Pattern, String> packing : OTHER_PACKINGS) {
      if (packing.getKey().matcher(cell).matches()) {
        throw InvalidRowException.withAdvice(
            "the time is ambiguous: its digits could be a date or a count since 1970; pass"
                + " --time-format %s, epoch-seconds or epoch-millis".formatted(packing.getValue()));
      }
    }
  }

  private static BigDecimal number(String cell) {
    if (!isNumber(cell)) {
      throw InvalidRowException.of("the time is not a number, as --time-format says it is");
    }
    if (ROUNDED.matcher(cell).matches()) {
      throw InvalidRowException.withAdvice(
          "a spreadsheet has rounded the time to six digits; export it again, with the column as"
              + " text");
    }
    return new BigDecimal(cell.replace(',', '.'));
  }

  private static long whole(BigDecimal number, RoundingMode rounding) {
    try {
      return number.setScale(0, rounding).longValueExact();
    } catch (ArithmeticException e) {
      throw InvalidRowException.of("the time is too large a number");
    }
  }
}
