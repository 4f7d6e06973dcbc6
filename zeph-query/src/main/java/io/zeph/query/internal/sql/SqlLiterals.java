package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.DurationContext;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.text.Times;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.OptionalLong;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/** The values of names, texts, numbers and durations. */
final class SqlLiterals {
  /** Keeps arithmetic on a number such as 1e999999999 from taking all memory. */
  private static final int MAX_DIGITS = 40;

  private static final List<String> UNITS =
      List.of("MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS");

  private static final Instant LATEST = Instant.parse("9999-12-31T00:00:00Z");

  private SqlLiterals() {}

  /** The last token of a name, alias or value, without its quotes. */
  static String text(ParserRuleContext node) {
    return text(node.stop);
  }

  static String text(Token token) {
    String text = token.getText();
    if (token.getType() != ZephSqlLexer.STRING && token.getType() != ZephSqlLexer.QUOTED) {
      return text;
    }
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  /** The source from one token to another, as it was typed. */
  static String typed(Token first, Token last) {
    return first.getInputStream().getText(Interval.of(first.getStartIndex(), last.getStopIndex()));
  }

  static BigDecimal number(Token token, String text) {
    try {
      if (text.length() <= MAX_DIGITS) {
        BigDecimal number = new BigDecimal(text);
        if (Math.abs((long) number.scale()) <= MAX_DIGITS) {
          return number;
        }
      }
    } catch (NumberFormatException e) {
      throw Errors.at(token, "expected a number, not " + Suggestions.quote(text));
    }
    throw Errors.at(token, "the number " + Suggestions.quote(text) + " has too many digits");
  }

  static BigDecimal number(Token token) {
    return number(token, token.getText());
  }

  /** The number, if it is whole and within the bounds. */
  static OptionalLong whole(BigDecimal number, long least, long most) {
    boolean fits =
        number.stripTrailingZeros().scale() <= 0
            && number.compareTo(BigDecimal.valueOf(least)) >= 0
            && number.compareTo(BigDecimal.valueOf(most)) <= 0;
    return fits ? OptionalLong.of(number.longValueExact()) : OptionalLong.empty();
  }

  static int positiveInt(Token token, String what) {
    return (int)
        whole(number(token), 1, Integer.MAX_VALUE)
            .orElseThrow(
                () ->
                    Errors.at(
                        token, what + " must be a whole number from 1 to " + Integer.MAX_VALUE));
  }

  static Instant requireTime(Token token, String what, ZoneId zone) {
    String advice = " must be a time like '2013-11-05' or '2013-11-05T18:00:00Z'";
    Instant time =
        Times.parse(text(token), zone).orElseThrow(() -> Errors.at(token, what + advice));
    if (time.isBefore(Instant.EPOCH) || time.isAfter(LATEST)) {
      throw Errors.at(token, what + " must lie between the years 1970 and 9999");
    }
    return time;
  }

  static long millis(DurationContext duration, long least) {
    String typed = duration.stop.getText();
    if (TimeLength.parse("1" + typed).filter(TimeLength::isCalendar).isPresent()) {
      throw Errors.at(
          duration.stop, "only SIZE and OFFSET follow the calendar; write this in DAYS");
    }
    long unit =
        Durations.parse("1" + typed)
            .orElseThrow(() -> Errors.at(duration.stop, Suggestions.unknown("unit", typed, UNITS)));
    BigDecimal millis = number(duration.start).multiply(BigDecimal.valueOf(unit));
    String range = Durations.format(least) + " to " + Durations.format(Windows.MAX_SIZE_MILLIS);
    return whole(millis, least, Windows.MAX_SIZE_MILLIS)
        .orElseThrow(() -> Errors.at(duration, "expected whole milliseconds, from " + range));
  }
}
