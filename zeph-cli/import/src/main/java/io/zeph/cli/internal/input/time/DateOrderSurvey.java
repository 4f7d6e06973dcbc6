package io.zeph.cli.internal.input.time;

import io.zeph.shared.InvalidInputException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Lets a column's dates settle whether the day or the month comes first. It never guesses. */
final class DateOrderSurvey {
  private static final int MONTHS = 12;
  private static final int DAYS = 31;
  private static final int SUSPECT_YEARS = 3;

  private record Witness(long line, String date) {}

  private final String file;
  private final Map<DateOrder, Witness> evidence = new EnumMap<>(DateOrder.class);
  private final Set<String> firstParts = new HashSet<>();
  private final Set<String> shortYears = new HashSet<>();
  private @Nullable Witness undecided;

  DateOrderSurvey(String file) {
    this.file = file;
  }

  void observe(long line, String cell) {
    Matcher date = CalendarTimes.YEAR_LAST.matcher(cell);
    if (!date.lookingAt()) {
      return;
    }
    if (date.group("year").length() == 2) {
      firstParts.add(date.group("first"));
      shortYears.add(date.group("year"));
    }
    int first = Integer.parseInt(date.group("first"));
    int second = Integer.parseInt(date.group("second"));
    int least = Math.min(first, second);
    int greatest = Math.max(first, second);
    if (least == greatest || least < 1 || least > MONTHS || greatest > DAYS) {
      return;
    }
    Witness witness = new Witness(line, date.group());
    if (greatest > MONTHS) {
      evidence.putIfAbsent(first > MONTHS ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST, witness);
    } else if (undecided == null) {
      undecided = witness;
    }
  }

  /** The order that the dates show, or either one if it makes no difference. */
  DateOrder settle() {
    Witness dayFirst = evidence.get(DateOrder.DAY_FIRST);
    Witness monthFirst = evidence.get(DateOrder.MONTH_FIRST);
    if (dayFirst != null && monthFirst != null) {
      throw new InvalidInputException(
          file,
          monthFirst.line(),
          String.format(
              Locale.ROOT,
              "%s has the month first, but %s on line %d has the day first; correct one, or say"
                  + " which is meant with --time-format day-first or month-first",
              monthFirst.date(),
              dayFirst.date(),
              dayFirst.line()));
    }
    if (dayFirst != null && firstParts.size() == 1 && shortYears.size() >= SUSPECT_YEARS) {
      throw new InvalidInputException(
          file,
          dayFirst.line(),
          "the date "
              + dayFirst.date()
              + " may have its year first, since that part never changes; pass a pattern such as"
              + " --time-format 'yy/MM/dd HH:mm', or else --time-format day-first");
    }
    if (evidence.isEmpty() && undecided != null) {
      throw new InvalidInputException(
          file,
          undecided.line(),
          "the date "
              + undecided.date()
              + " is ambiguous, and no other date shows whether the day or the month comes first;"
              + " pass --time-format day-first or --time-format month-first");
    }
    return monthFirst != null ? DateOrder.MONTH_FIRST : DateOrder.DAY_FIRST;
  }
}
