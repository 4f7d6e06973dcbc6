package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.DurationContext;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a WINDOW clause. */
final class WindowClause {
  private static final List<String> UNITS =
      List.of(
          "MILLISECONDS",
          "SECONDS",
          "MINUTES",
          "HOURS",
          "DAYS",
          "WEEKS",
          "MONTHS",
          "QUARTERS",
          "YEARS");

  private static final TimeLength YEAR = new TimeLength(12, TimeLength.Unit.MONTHS);

  private WindowClause() {}

  /** A positive length, which may be of the calendar. */
  static TimeLength length(DurationContext duration) {
    TimeLength unit = unitOf(duration);
    if (!unit.isCalendar()) {
      return TimeLength.ofMillis(SqlLiterals.millis(duration, 1));
    }
    long most =
        unit.isMonths()
            ? Windows.MAX_SIZE_MILLIS / YEAR.mostMillis() * YEAR.amount() / unit.amount()
            : Windows.MAX_SIZE_MILLIS / unit.mostMillis();
    long count =
        SqlLiterals.whole(SqlLiterals.number(duration.start), 1, most)
            .orElseThrow(
                () ->
                    Errors.at(
                        duration,
                        "expected a whole number from 1 to %d before %s; write other lengths in DAYS or HOURS"
                            .formatted(most, duration.stop.getText())));
    return new TimeLength(count * unit.amount(), unit.unit());
  }

  static TimeLength offset(DurationContext duration, TimeLength size) {
    TimeLength offset =
        unitOf(duration).isCalendar()
            ? length(duration)
            : TimeLength.ofMillis(SqlLiterals.millis(duration, -Windows.MAX_SIZE_MILLIS));
    if (offset.isMonths() && !size.isMonths()) {
      throw Errors.at(
          duration,
          "only windows of months, quarters or years can move by months; write the OFFSET in DAYS"
              + " or HOURS");
    }
    if (!Windows.fits(offset, size)) {
      throw Errors.at(
          duration,
          "an OFFSET must be less than the window's size, %s%s"
              .formatted(
                  size,
                  size.isMonths() && !offset.isMonths()
                      ? ", which counts as %s here. A negative one counts back from the first of the month"
                          .formatted(Durations.format(size.leastMillis()))
                      : ""));
    }
    return offset;
  }

  /** The one of a part that may appear once, or null. */
  static <T extends ParserRuleContext> @Nullable T single(List<T> parts) {
    if (parts.size() > 1) {
      throw Errors.at(
          parts.get(1),
          "the window has a second "
              + parts.get(1).start.getText().toUpperCase(Locale.ROOT)
              + "; leave one out");
    }
    return parts.isEmpty() ? null : parts.get(0);
  }

  private static TimeLength unitOf(DurationContext duration) {
    String typed = duration.stop.getText();
    return TimeLength.parse("1" + typed)
        .orElseThrow(() -> Errors.at(duration.stop, Suggestions.unknown("unit", typed, UNITS)));
  }
}
