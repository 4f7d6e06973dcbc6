package io.zeph.shared.internal.text;

import io.zeph.shared.InvalidInputException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;

/** Points in time as people type them: an ISO date, perhaps with a time, perhaps with an offset. */
public final class Times {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[XXX][X]")
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Times() {}

  /** The zone is that of a time without an offset. */
  public static Optional<Instant> parse(String text, ZoneId zone) {
    try {
      return Optional.of(
          TIME.withZone(zone)
              .parse(text.strip().replaceFirst(" ", "T"), ZonedDateTime::from)
              .toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** A time that is UTC unless it has an offset. {@code what} names it in an error. */
  public static Instant require(String what, String text) {
    return parse(text, ZoneOffset.UTC)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "%s %s is not a time like 2013-11-05 or 2013-11-05T18:00:00Z"
                        .formatted(what, Suggestions.quote(text))));
  }
}
