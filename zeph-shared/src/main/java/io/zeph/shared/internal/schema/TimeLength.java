package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.yaml.YamlValue;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The length of a window or of a budget's period: fixed, or in weeks or months of the calendar. A
 * quarter is three months, and a year twelve.
 *
 * <p>It also cuts a clock's time into numbered periods. Fixed ones and months are counted from 1
 * January 1970, and weeks from the Monday after. It knows no time zone.
 */
public record TimeLength(long amount, Unit unit) implements Comparable<TimeLength> {
  public enum Unit {
    MILLIS,
    WEEKS,
    MONTHS
  }

  public static final TimeLength ZERO = ofMillis(0);

  /** For messages that ask for one. */
  public static final String EXAMPLES = "30m, 1h, 1d, 1w, 1mo, 1q or 1y";

  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long WEEK = 7 * DAY;
  private static final long FIRST_MONDAY = 4 * DAY;
  private static final long MEAN_MONTH = ChronoUnit.MONTHS.getDuration().toMillis();

  /** Keeps lengths in milliseconds far from overflow. */
  private static final long MAX_CALENDAR_AMOUNT = 1_000_000_000;

  private record Name(long times, Unit unit, List<String> spellings) {}

  private static final List<Name> NAMES =
      List.of(
          new Name(12, Unit.MONTHS, List.of("y", "yr", "yrs", "year", "years")),
          new Name(3, Unit.MONTHS, List.of("q", "quarter", "quarters")),
          new Name(1, Unit.MONTHS, List.of("mo", "month", "months")),
          new Name(1, Unit.WEEKS, List.of("w", "wk", "week", "weeks")));
  private static final Pattern AMOUNT_AND_NAME = Pattern.compile("(\\d{1,7})\\h*([A-Za-z]+)");

  public TimeLength {
    if (unit != Unit.MILLIS && (amount < 1 || amount > MAX_CALENDAR_AMOUNT)) {
      throw new IllegalArgumentException("not a number of weeks or months");
    }
  }

  public static TimeLength ofMillis(long millis) {
    return new TimeLength(millis, Unit.MILLIS);
  }

  /** Reads a duration such as {@code 30m}, or whole weeks, months, quarters or years. */
  public static Optional<TimeLength> parse(String text) {
    OptionalLong millis = Durations.parse(text);
    if (millis.isPresent()) {
      return Optional.of(ofMillis(millis.getAsLong()));
    }
    Matcher parts = AMOUNT_AND_NAME.matcher(text.strip());
    long count = parts.matches() ? Long.parseLong(parts.group(1)) : 0;
    return count == 0
        ? Optional.empty()
        : NAMES.stream()
            .filter(name -> name.spellings().contains(parts.group(2).toLowerCase(Locale.ROOT)))
            .map(name -> new TimeLength(count * name.times(), name.unit()))
            .findFirst();
  }

  /** Reads one from a schema or a policy. */
  public static TimeLength read(YamlValue value) {
    return parse(value.text())
        .orElseThrow(
            () ->
                value.error(
                    "expected a duration such as %s, not %s"
                        .formatted(EXAMPLES, Suggestions.quote(value.text()))));
  }

  public boolean isCalendar() {
    return unit != Unit.MILLIS;
  }

  public boolean isMonths() {
    return unit == Unit.MONTHS;
  }

  public boolean isPositive() {
    return amount > 0;
  }

  /** For a format that has only milliseconds. */
  public long fixedMillis() {
    if (isCalendar()) {
      throw new IllegalStateException("this format cannot hold " + this);
    }
    return amount;
  }

  /** Exact, except for months. */
  public long meanMillis() {
    return isMonths() ? amount * MEAN_MONTH : stepMillis();
  }

  /** No period is shorter, on a clock that never changes. */
  public long leastMillis() {
    return isMonths() ? (amount / 12 * 365 + amount % 12 * 28) * DAY : stepMillis();
  }

  /** No period is longer, on a clock that never changes. */
  public long mostMillis() {
    return isMonths() ? (amount / 12 * 366 + amount % 12 * 31) * DAY : stepMillis();
  }

  /** What every period's length is a multiple of. */
  public long stepMillis() {
    return switch (unit) {
      case MILLIS -> amount;
      case WEEKS -> amount * WEEK;
      case MONTHS -> DAY;
    };
  }

  /**
   * Whether every period is as long as a whole number of the other's. Months are made of days and
   * of months, and nothing else is made of months.
   */
  public boolean isMultipleOf(TimeLength other) {
    return other.isMonths()
        ? isMonths() && amount % other.amount == 0
        : other.isPositive() && stepMillis() % other.stepMillis() == 0;
  }

  /** The number of the period that holds a time on some clock. */
  public long indexAt(long clockMillis) {
    if (!isMonths()) {
      return Math.floorDiv(clockMillis - startOf(0), stepMillis());
    }
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(clockMillis, DAY));
    return Math.floorDiv(
        (date.getYear() - LocalDate.EPOCH.getYear()) * 12L + date.getMonthValue() - 1, amount);
  }

  /** What the clock shows when a period starts. */
  public long startOf(long index) {
    return switch (unit) {
      case MILLIS -> index * amount;
      case WEEKS -> index * stepMillis() + FIRST_MONDAY;
      case MONTHS -> LocalDate.EPOCH.plusMonths(index * amount).toEpochDay() * DAY;
    };
  }

  /** Adds itself to a digest that has {@link #amount} already, as release 0.1.0 wrote it. */
  @Override
  public int compareTo(TimeLength other) {
    return Comparator.comparingLong(TimeLength::meanMillis)
        .thenComparing(TimeLength::unit)
        .compare(this, other);
  }

  /** As {@link #parse} reads it, in the largest unit that fits. */
  @Override
  public String toString() {
    return NAMES.stream()
        .filter(name -> name.unit() == unit && amount % name.times() == 0)
        .map(name -> (amount / name.times()) + name.spellings().get(0))
        .findFirst()
        .orElseGet(() -> Durations.format(amount));
  }
}
