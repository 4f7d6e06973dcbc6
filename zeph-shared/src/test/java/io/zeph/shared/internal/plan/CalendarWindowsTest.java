package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.schema.TimeLength;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected borders are written out from the zones' laws, not computed. */
class CalendarWindowsTest {
  private static final long HOUR = 3_600_000;

  /** Takes a size, a zone and perhaps an offset, such as {@code 1mo UTC -2h}. */
  static Windows windows(String text) {
    List<String> parts = List.of(text.split(" ", -1));
    String offset = parts.size() > 2 ? parts.get(2) : "0s";
    return new Windows(
        length(parts.get(0)),
        parts.get(1),
        offset.startsWith("-")
            ? TimeLength.ofMillis(-length(offset.substring(1)).amount())
            : length(offset));
  }

  private static TimeLength length(String text) {
    return TimeLength.parse(text).orElseThrow();
  }

  private static long millis(String time) {
    return Instant.parse(time + ":00Z").toEpochMilli();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      textBlock =
          """
          leap day,              1mo UTC,                   2024-02-01T00:00, 2024-03-01T00:00
          no leap day in 2100,   1mo UTC 27d,               2100-02-28T00:00, 2100-03-28T00:00
          clocks go forward,     1mo Europe/London,         2013-03-01T00:00, 2013-03-31T23:00
          clocks go back,        1mo Europe/London,         2013-09-30T23:00, 2013-11-01T00:00
          half-hour zone,        1q Asia/Kolkata,           2024-03-31T18:30, 2024-06-30T18:30
          half-hour change,      1mo Australia/Lord_Howe,   2023-09-30T13:30, 2023-10-31T13:00
          skipped midnight,      1mo America/Asuncion,      2017-10-01T04:00, 2017-11-01T03:00
          repeated midnight,     1mo America/Havana,        2020-11-01T04:00, 2020-12-01T05:00
          back across midnight,  1mo America/St_Johns,      2009-11-01T02:30, 2009-12-01T03:30
          skipped day,           1w Pacific/Apia,           2011-12-26T10:00, 2012-01-01T10:00
          week across new year,  1w UTC,                    2024-12-30T00:00, 2025-01-06T00:00
          two weeks,             2w UTC,                    1970-01-19T00:00, 1970-02-02T00:00
          seven days,            7d UTC,                    2024-01-04T00:00, 2024-01-11T00:00
          year,                  1y Asia/Kathmandu,         2023-12-31T18:15, 2024-12-31T18:15
          fiscal year,           1y Europe/London 3mo,      2023-03-31T23:00, 2024-03-31T23:00
          gas day,               1d Europe/London 5h,       2024-03-30T05:00, 2024-03-31T04:00
          gas month,             1mo Europe/Berlin 6h,      2024-10-01T04:00, 2024-11-01T05:00
          the evening before,    1mo UTC -2h,               2024-02-29T22:00, 2024-03-31T22:00
          skipped border,        1d Europe/London 90m,      2024-03-31T01:00, 2024-04-01T00:30
          repeated border,       1d Europe/London 90m,      2024-10-27T00:30, 2024-10-28T01:30
          repeated hour,         1h Europe/London 15m,      2024-10-27T00:15, 2024-10-27T01:15
          """)
  void at_findsTheBorders(String what, String text, String start, String end) {
    Windows windows = windows(text);
    Window expected = new Window(millis(start), millis(end));

    for (long time = expected.start(); time < expected.end(); time += HOUR / 4) {
      assertThat(windows.at(time)).as(what).isEqualTo(expected);
    }
    assertThat(windows.at(expected.end() - 1)).isEqualTo(expected);
    assertThat(windows.at(expected.start() - 1).end()).isEqualTo(expected.start());
    assertThat(windows.at(expected.end()).start()).isEqualTo(expected.end());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Europe/London",
        "America/St_Johns",
        "America/Sao_Paulo",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "Africa/Casablanca"
      })
  void at_tilesTimeWithinTheStatedLengths(String zone) {
    for (String shape :
        List.of(
            "1h %s 15m",
            "45m %s 15m",
            "2h %s 90m",
            "1d %s 90m",
            "1d %s -30m",
            "1w %s",
            "1w %s -1350m",
            "1mo %s",
            "1mo %s 27d",
            "1q %s 1mo",
            "1y %s")) {
      Windows windows = windows(shape.formatted(zone));
      List<Window> wrong = new ArrayList<>();
      for (Window window = windows.at(millis("2009-01-01T00:00"));
          window.start() < millis("2010-01-01T00:00"); ) {
        Window next = windows.at(window.end());
        if (next.start() != window.end()
            || !windows.at(window.end() - 1).equals(window)
            || window.length() > windows.longestMillis()
            || window.length() < Math.max(1, windows.size().leastMillis() - 2 * HOUR)) {
          wrong.add(window);
        }
        window = next;
      }
      assertThat(wrong).as(shape).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1mo Europe/London,    1d Europe/London,     true
          1mo Europe/London,    1h UTC,               true
          1mo Europe/London,    1d UTC,               false
          1mo UTC,              1d Europe/London,     false
          1y Europe/London,     1mo UTC,              true
          1q Europe/London,     1mo UTC,              false
          1y UTC 3mo,           1q UTC,               true
          1y UTC 1mo,           1q UTC,               false
          1mo UTC,              1w UTC,               false
          1w UTC,               7d UTC,               false
          1w UTC 3d,            7d UTC,               true
          1d Asia/Kolkata,      1h UTC,               false
          1d Asia/Kolkata 30m,  1h UTC,               true
          1d Europe/London 5h,  1d Europe/London,     false
          1mo Europe/London 5h, 1d Europe/London 5h,  true
          1d UTC,               1mo UTC,              false
          """)
  void isMadeOf_comparesBorders(String coarse, String fine, boolean expected) {
    assertThat(windows(coarse).isMadeOf(windows(fine), millis("2024-01-01T00:00")))
        .isEqualTo(expected);
  }

  @Test
  void refusalOf_tellsOtherZoneDataFromOtherWindows() {
    Windows london = windows("1mo Europe/London");
    Window march = new Window(millis("2024-03-01T00:00"), millis("2024-03-31T23:00"));
    Window withoutSummerTime = new Window(march.start(), march.end() + HOUR);

    assertThat(london.refusalOf(march)).isNull();
    assertThat(london.refusalOf(withoutSummerTime)).isEqualTo(Refusal.TIME_ZONE_DIFFERS);
    assertThat(windows("1mo Europe/Atlantis").refusalOf(march))
        .isEqualTo(Refusal.TIME_ZONE_DIFFERS);
    assertThat(london.refusalOf(new Window(march.start(), march.start() + HOUR)))
        .isEqualTo(Refusal.INVALID_WINDOW);
    assertThat(windows("1mo UTC").refusalOf(march)).isEqualTo(Refusal.INVALID_WINDOW);
  }

  @Test
  void round_differsForEachMonth() {
    Windows months = windows("1mo Europe/London");
    assertThat(
            Stream.iterate(months.firstFrom(0), month -> months.at(month.end()))
                .limit(1200)
                .map(months::round))
        .doesNotHaveDuplicates();
  }
}
