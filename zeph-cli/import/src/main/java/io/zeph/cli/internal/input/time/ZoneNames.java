package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Abbreviations such as CEST. Some, such as CST, IST and BST, stand for several zones. */
final class ZoneNames {
  private static final Map<String, Integer> HOURS_FROM_UTC =
      Map.ofEntries(
          Map.entry("Z", 0),
          Map.entry("UT", 0),
          Map.entry("UTC", 0),
          Map.entry("GMT", 0),
          Map.entry("WET", 0),
          Map.entry("WEST", 1),
          Map.entry("CET", 1),
          Map.entry("MEZ", 1),
          Map.entry("CEST", 2),
          Map.entry("MESZ", 2),
          Map.entry("EET", 2),
          Map.entry("EEST", 3),
          Map.entry("JST", 9),
          Map.entry("AEST", 10),
          Map.entry("AEDT", 11),
          Map.entry("NZST", 12),
          Map.entry("NZDT", 13),
          Map.entry("EDT", -4),
          Map.entry("EST", -5),
          Map.entry("MDT", -6),
          Map.entry("MST", -7),
          Map.entry("PDT", -7),
          Map.entry("PST", -8));

  private static final Pattern IN_HEADER =
      Pattern.compile(
          "(?<![A-Za-z])((?:UTC|GMT)\\h*[-+]0?[1-9]|[A-Z]{3,4}(?![A-Za-z])|[A-Z]\\w+/\\w+)");
  private static final Set<String> AMBIGUOUS = Set.of("BST", "CDT", "CST", "IST");

  private ZoneNames() {}

  /** Whether a column's name, such as "Time (CET)", has a zone other than UTC. */
  static boolean isNamedIn(String header) {
    return IN_HEADER
        .matcher(header)
        .results()
        .map(MatchResult::group)
        .anyMatch(
            word ->
                Character.isDigit(word.charAt(word.length() - 1))
                    ? word.startsWith("UTC") || word.startsWith("GMT")
                    : HOURS_FROM_UTC.getOrDefault(word, 0) != 0
                        || AMBIGUOUS.contains(word)
                        || (word.contains("/") && ZoneId.getAvailableZoneIds().contains(word)));
  }

  /** The meaning that the name has in the user's zone comes first. */
  static ZoneOffset offset(String name, LocalDateTime wallClock, ZoneId userZone) {
    String upperCase = name.toUpperCase(Locale.ROOT);
    Integer hours = HOURS_FROM_UTC.get(upperCase);
    if (hours != null && hours == 0) {
      return ZoneOffset.UTC;
    }
    TimeZone names = TimeZone.getTimeZone(userZone);
    ZoneRules rules = userZone.getRules();
    ZoneOffset standard = rules.getStandardOffset(wallClock.atZone(userZone).toInstant());
    if (upperCase.equals(names.getDisplayName(false, TimeZone.SHORT, Locale.US))) {
      return standard;
    }
    if (upperCase.equals(names.getDisplayName(true, TimeZone.SHORT, Locale.US))) {
      ZoneOffset summer = rules.getOffset(wallClock);
      if (!summer.equals(standard)) {
        return summer;
      }
    }
    if (hours == null) {
      throw InvalidRowException.withAdvice(
          "the time has an abbreviation that names no single zone; say which is meant, as in"
              + " --time-zone America/Chicago for CST");
    }
    return ZoneOffset.ofHours(hours);
  }
}
