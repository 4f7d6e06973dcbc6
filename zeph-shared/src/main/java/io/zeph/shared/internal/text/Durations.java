package io.zeph.shared.internal.text;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them, such as {@code 10s}, {@code 30 min} or {@code 1hr}. */
public final class Durations {
  /** For messages that ask for a duration. */
  public static final String EXAMPLES = "10s, 30m, 1h or 1d";

  private record Unit(long millis, List<String> spellings) {}

  private static final List<Unit> UNITS =
      List.of(
          new Unit(86_400_000, List.of("d", "day", "days")),
          new Unit(3_600_000, List.of("h", "hr", "hrs", "hour", "hours")),
          new Unit(60_000, List.of("m", "min", "mins", "minute", "minutes")),
          new Unit(1_000, List.of("s", "sec", "secs", "second", "seconds")),
          new Unit(1, List.of("ms", "millisecond", "milliseconds")));
  private static final Pattern AMOUNT_AND_UNIT =
      Pattern.compile("(\\d{1,18}(?:\\.\\d{1,2})?)\\h*([A-Za-z]+)");

  private Durations() {}

  /** The milliseconds, unless the text is no duration or no whole number of them. */
  public static OptionalLong parse(String text) {
    Matcher parts = AMOUNT_AND_UNIT.matcher(text.strip());
    // A capital M means months to many.
    if (!parts.matches() || parts.group(2).equals("M")) {
      return OptionalLong.empty();
    }
    String spelling = parts.group(2).toLowerCase(Locale.ROOT);
    for (Unit unit : UNITS) {
      if (unit.spellings().contains(spelling)) {
        return exactly(new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit.millis())));
      }
    }
    return OptionalLong.empty();
  }

  /** Spells milliseconds in the largest unit that divides them. */
  public static String format(long millis) {
    Unit unit =
        UNITS.stream().filter(each -> millis % each.millis() == 0).findFirst().orElseThrow();
    return millis == 0 ? "0s" : (millis / unit.millis()) + unit.spellings().get(0);
  }

  private static OptionalLong exactly(BigDecimal millis) {
    try {
      return OptionalLong.of(millis.longValueExact());
    } catch (ArithmeticException e) {
      return OptionalLong.empty();
    }
  }
}
